package walk

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
)

// trackedPaths lists git's index, as gitformat-index(5) describes it. Of a damaged one, it lists what can be read.
func trackedPaths(gitDir string, hashSize int) []string {
	paths, extensions := parseIndex(readGitFile(filepath.Join(gitDir, "index"), maxIndexBytes), hashSize)
	// A split index holds only the changes to a shared one.
	if link := extension(extensions, "link"); len(link) >= hashSize {
		name := "sharedindex." + hex.EncodeToString(link[:hashSize])
		shared, _ := parseIndex(readGitFile(filepath.Join(gitDir, name), maxIndexBytes), hashSize)
		blankDeleted(shared, link[hashSize:])
		paths = append(paths, shared...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func parseIndex(data []byte, hashSize int) (paths []string, extensions []byte) {
	const headerSize, statSize, extendedFlag = 12, 40, 0x40
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil, nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	previous := ""
	for range count {
		at := statSize + hashSize + 2
		if len(data) < at+2 {
			return paths, nil
		}
		if data[at-2]&extendedFlag != 0 {
			at += 2
		}
		kept := 0
		if version >= 4 { // a path starts as the one before it does
			dropped, size := offsetNumber(data[at:])
			kept, at = len(previous)-dropped, at+size
		}
		length := bytes.IndexByte(data[at:], 0)
		if length < 0 || kept < 0 {
			return paths, nil
		}
		previous = previous[:kept] + string(data[at:at+length])
		paths = append(paths, previous)
		if at += length + 1; version < 4 {
			at = (at + 7) &^ 7
		}
		data = data[min(at, len(data)):]
	}
	return paths, data
}

// offsetNumber reads git's number of variable length, of which a path needs three bytes at most.
func offsetNumber(data []byte) (n, size int) {
	for _, b := range data[:min(3, len(data))] {
		n, size = n<<7|int(b&0x7f), size+1
		if b < 0x80 {
			break
		}
		n++
	}
	return n, size
}

func extension(data []byte, signature string) []byte {
	for len(data) >= 8 {
		end := 8 + int64(binary.BigEndian.Uint32(data[4:]))
		if end > int64(len(data)) {
			break
		}
		if string(data[:4]) == signature {
			return data[8:end]
		}
		data = data[end:]
	}
	return nil
}

// blankDeleted empties the paths whose bits are set in an EWAH bitmap. Its
// words are markers, each for a run of equal words, and the plain words that a marker announces.
func blankDeleted(paths []string, bitmap []byte) {
	if len(bitmap) < 8 {
		return
	}
	words := min(int64(binary.BigEndian.Uint32(bitmap[4:])), int64(len(bitmap)-8)/8)
	var plain uint64
	for i := range words {
		word := binary.BigEndian.Uint64(bitmap[8+8*i:])
		covered := uint64(len(paths))
		if plain > 0 {
			plain--
			covered = min(covered, 64)
			for bit := range covered {
				if word>>bit&1 == 1 {
					paths[bit] = ""
				}
			}
		} else {
			plain = word >> 33
			covered = min(covered, 64*(word>>1&(1<<32-1)))
			if word&1 == 1 {
				clear(paths[:covered])
			}
		}
		paths = paths[covered:]
	}
}
