package read

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
	"github.com/lotse-mcp/lotse/fault"
)

// source is a text file of any size, of which it holds one chunk at a time.
type source struct {
	*io.SectionReader
	path     files.Path
	encoding text.Encoding
}

// chunkSize is even, so that no chunk splits a unit of UTF-16.
const chunkSize = 256 << 10

// chunkAt fills buffer, or as much of it as the file has left.
func (s *source) chunkAt(buffer []byte, offset int64) ([]byte, error) {
	buffer = buffer[:max(min(int64(len(buffer)), s.Size()-offset), 0)]
	n, err := s.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return buffer, nil
	case errors.Is(err, io.EOF):
		return nil, fault.New(files.CodeChanged, "%s became shorter while it was read.", fault.Quote(s.path.String())).
			WithRecovery("Read it again.")
	}
	return nil, err
}

// skip passes so many lines, or all that there are, and returns the offset behind them.
func (s *source) skip(ctx context.Context, lines int) (offset int64, passed int, err error) {
	newline, _ := s.encoding.Append(nil, "\n") // every encoding has it
	offset = int64(len(s.encoding.BOM()))
	buffer, open := make([]byte, min(chunkSize, s.Size())), false
	for passed < lines && offset < s.Size() {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		chunk, err := s.chunkAt(buffer, offset)
		if err != nil {
			return 0, 0, err
		}
		length, ends := skipIn(chunk, newline, lines-passed)
		offset, passed, open = offset+int64(length), passed+ends, !bytes.HasSuffix(chunk[:length], newline)
	}
	if open {
		passed++
	}
	return offset, passed, nil
}

// skipIn passes at most so many line ends of a chunk.
func skipIn(chunk, newline []byte, most int) (length, passed int) {
	if len(newline) == 1 {
		if n := bytes.Count(chunk, newline); n < most {
			return len(chunk), n
		}
	}
	for passed < most {
		i := bytes.Index(chunk[length:], newline)
		if i < 0 {
			return len(chunk), passed
		}
		if length += i; length%len(newline) != 0 { // the halves of two units of UTF-16
			length++
			continue
		}
		length, passed = length+len(newline), passed+1
	}
	return length, passed
}

func (s *source) countLines(ctx context.Context) (int, error) {
	_, total, err := s.skip(ctx, math.MaxInt)
	return total, err
}

func (s *source) startOf(ctx context.Context, line int) (int64, error) {
	offset, passed, err := s.skip(ctx, line-1)
	if err == nil && line > 1 && offset == s.Size() {
		return 0, fault.New(codeNoSuchLine, "%s has no line %d; it ends with line %d.", fault.Quote(s.path.String()), line, passed).
			WithRecovery("Use a lower start_line, or a negative one for the last lines.")
	}
	return offset, err
}

// stretch is decoded text, with the offset behind it in the file.
type stretch struct {
	text string
	end  int64
	more bool // of the lines that were asked for
}

// take reads up to lastLine, or to the end for 0, as far as there is room. It stops
// at the end of a line, unless a single line is more than an answer holds.
func (s *source) take(from bookmark, lastLine int, left *room) (stretch, error) {
	// No character takes more than twice the bytes in the file that it takes in an answer.
	chunk, err := s.chunkAt(make([]byte, min(2*budget, s.Size())), from.offset)
	if err != nil {
		return stretch{}, err
	}
	var taken strings.Builder
	var wholeLines stretch
	end, line, size := from.offset, from.line, 0
	for len(chunk) > 0 && (lastLine == 0 || line <= lastLine) {
		r, width := s.encoding.Next(chunk)
		if size += sizeInJSON(r); size > left.text {
			switch {
			case wholeLines.more:
				return wholeLines, nil
			case left.used:
				return stretch{}, errNoRoom
			}
			return stretch{taken.String(), end, true}, nil
		}
		taken.WriteRune(r)
		chunk, end = chunk[width:], end+int64(width)
		if r == '\n' {
			wholeLines, line = stretch{taken.String(), end, true}, line+1
		}
	}
	left.text -= size
	return stretch{taken.String(), end, false}, nil
}

func sizeInJSON(r rune) int {
	switch {
	case r == '"', r == '\\', r == '\n', r == '\r', r == '\t':
		return 2
	case r < ' ':
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}

// checkBefore sums up what precedes an offset. A log that grows keeps that sum, and text that moves does not.
func (s *source) checkBefore(offset int64) (uint32, error) {
	length := min(offset, 4096)
	chunk, err := s.chunkAt(make([]byte, length), offset-length)
	return crc32.ChecksumIEEE(chunk), err
}

func (s *source) verify(at bookmark) error {
	check, err := s.checkBefore(at.offset)
	if err == nil && check != at.check {
		return fault.New(files.CodeChanged, "%s has changed since the page before.", fault.Quote(s.path.String())).
			WithRecovery(fmt.Sprintf("Read it again without the cursor; that page went up to line %d.", at.line))
	}
	return err
}
