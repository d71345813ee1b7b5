package search

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// state is where a state's row starts in the table, or one of the two marks.
type state int32

const (
	lineStart state = 0
	unknown   state = -1
	matched   state = -2
)

// What lies before a state, for ^ and \b.
const (
	afterNothing = iota
	afterWord
	afterOther
)

const maxCacheBytes = 4 << 20

// dfa finds the first line that matches, at one table lookup for each ASCII
// character. It builds its states as the text calls for them, and starts over
// when they fill the cache. Package regexp has no DFA, and takes several times as long.
type dfa struct {
	*pattern
	// Bytes that the program cannot tell apart share a column. Column 0 is
	// never filled: it is for CR and for bytes that are no whole character.
	column  [256]uint8
	columns int

	table []state
	wide  map[wideStep]state
	// A state's key is what lies before it, then the instructions that wait in it.
	keys       []string
	states     map[string]state
	cacheBytes int
	maxBytes   int

	seen         []bool
	stack, ahead []uint32
	key          []byte
}

type wideStep struct {
	from state
	char rune
}

func newDFA(p *pattern) *dfa {
	d := &dfa{pattern: p, maxBytes: maxCacheBytes, seen: make([]bool, len(p.prog.Inst))}
	columns := map[string]uint8{}
	for c := range rune(utf8.RuneSelf) {
		if c == '\r' {
			continue
		}
		traits := []byte{kindOf(c)}
		for pc := range p.prog.Inst {
			if consumes(&p.prog.Inst[pc], c) {
				traits = binary.AppendUvarint(traits, uint64(pc))
			}
		}
		if columns[string(traits)] == 0 {
			columns[string(traits)] = uint8(len(columns) + 1)
		}
		d.column[c] = columns[string(traits)]
	}
	d.columns = len(columns) + 1
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table, d.keys, d.cacheBytes = d.table[:0], d.keys[:0], 0
	d.wide, d.states = map[wideStep]state{}, map[string]state{}
	d.intern([]byte{afterNothing})
}

// run reads text from a state. It returns the offset at which the first match
// ends, or else -1 and the state to go on from. It gives up when ctx ends.
func (d *dfa) run(ctx context.Context, s state, text []byte) (end int, last state) {
	for i := 0; ; {
		if i, s = d.runKnown(s, text, i); i == len(text) {
			return -1, s
		}
		char, size := utf8.DecodeRune(text[i:])
		if char == '\r' && !d.keepCR && i+1 < len(text) && text[i+1] == '\n' {
			char, size = '\n', 2
		}
		next := d.lookUp(s, char)
		if next == unknown {
			if ctx.Err() != nil {
				return -1, s
			}
			next = d.learn(s, char)
		}
		if next == matched {
			return i, lineStart
		}
		s, i = next, i+size
	}
}

// runKnown is the hot loop. Apart from its caller, it keeps everything in registers.
//
//go:noinline
func (d *dfa) runKnown(s state, text []byte, i int) (int, state) {
	table, at := d.table, int(s)
	for ; i < len(text); i++ {
		next := table[at+int(d.column[text[i]])]
		if next < 0 {
			break
		}
		at = int(next)
	}
	return i, state(at)
}

func (d *dfa) columnOf(char rune) state { return state(d.column[min(char, utf8.RuneSelf)]) }

func (d *dfa) lookUp(s state, char rune) state {
	if column := d.columnOf(char); column != 0 {
		return d.table[s+column]
	}
	if next, ok := d.wide[wideStep{s, char}]; ok {
		return next
	}
	return unknown
}

func (d *dfa) learn(s state, char rune) state {
	key := d.keys[int(s)/d.columns]
	if d.cacheBytes > d.maxBytes {
		d.reset()
		s = d.intern([]byte(key))
	}
	next := d.step(key, char)
	if column := d.columnOf(char); column != 0 {
		d.table[s+column] = next
	} else {
		d.wide[wideStep{s, char}] = next
		d.cacheBytes += 32
	}
	return next
}

// step runs the program over one character. A match shows one character late,
// since $ and \b depend on what follows.
func (d *dfa) step(key string, char rune) state {
	holds := assertions(key[0], kindOf(char))
	clear(d.seen)
	d.stack, d.ahead = append(d.stack[:0], uint32(d.prog.Start)), d.ahead[:0]
	for i := 1; i < len(key); i += 2 {
		d.stack = append(d.stack, uint32(key[i])<<8|uint32(key[i+1]))
	}
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		if d.stack = d.stack[:len(d.stack)-1]; d.seen[pc] {
			continue
		}
		d.seen[pc] = true
		switch inst := &d.prog.Inst[pc]; {
		case inst.Op == syntax.InstMatch:
			return matched
		case inst.Op == syntax.InstAlt, inst.Op == syntax.InstAltMatch:
			d.stack = append(d.stack, inst.Out, inst.Arg)
		case inst.Op == syntax.InstNop, inst.Op == syntax.InstCapture,
			inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^holds == 0:
			d.stack = append(d.stack, inst.Out)
		case consumes(inst, char):
			d.ahead = append(d.ahead, inst.Out)
		}
	}
	slices.Sort(d.ahead)
	d.key = append(d.key[:0], kindOf(char))
	for _, pc := range slices.Compact(d.ahead) {
		d.key = binary.BigEndian.AppendUint16(d.key, uint16(pc)) // maxInstructions fits
	}
	return d.intern(d.key)
}

func (d *dfa) intern(key []byte) state {
	if s, ok := d.states[string(key)]; ok {
		return s
	}
	s, kept := state(len(d.table)), string(key)
	for range d.columns {
		d.table = append(d.table, unknown)
	}
	d.states[kept], d.keys = s, append(d.keys, kept)
	d.cacheBytes += 4*d.columns + len(key) + 64
	return s
}

// consumes is never true of a line's end, so each line begins in lineStart.
func consumes(inst *syntax.Inst, char rune) bool {
	switch inst.Op {
	case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
		return char != '\n' && inst.MatchRune(char)
	default:
		return false
	}
}

func kindOf(char rune) byte {
	switch {
	case char == '\n':
		return afterNothing
	case syntax.IsWordChar(char), char >= utf8.RuneSelf && isWord(char):
		return afterWord
	}
	return afterOther
}

// assertions returns those that hold between two kinds of character. Each line counts as a whole text.
func assertions(before, after byte) syntax.EmptyOp {
	example := [...]rune{afterNothing: -1, afterWord: 'a', afterOther: ' '}
	return syntax.EmptyOpContext(example[before], example[after])
}
