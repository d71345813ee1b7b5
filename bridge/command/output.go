package command

import (
	"cmp"
	"slices"
	"sync"
)

// Output is what is kept of a stream.
type Output struct {
	// Head is the whole stream, unless that was longer than what may be kept. Then Tail is its end.
	Head, Tail []byte
	// Total is the length of the whole stream.
	Total int64
}

// Dropped is the number of bytes between Head and Tail.
func (o Output) Dropped() int64 { return o.Total - int64(len(o.Head)+len(o.Tail)) }

// Buffer is a writer that keeps the two ends of what it is given. It is safe for concurrent use.
type Buffer struct {
	// Keep is the most bytes to keep. The default is [DefaultKeep].
	Keep int

	mu         sync.Mutex
	head, ring []byte
	oldest     int // in ring, once that is full
	total      int64
}

func (b *Buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(data)
	return len(data), nil
}

func (b *Buffer) add(data []byte) {
	keep := cmp.Or(max(b.Keep, 0), DefaultKeep)
	b.total += int64(len(data))
	b.head, data = fill(b.head, keep/2, data)
	b.ring, data = fill(b.ring, keep-keep/2, data)
	for len(data) > 0 {
		n := copy(b.ring[b.oldest:], data)
		b.oldest, data = (b.oldest+n)%len(b.ring), data[n:]
	}
}

func fill(part []byte, size int, data []byte) (filled, rest []byte) {
	n := min(size-len(part), len(data))
	return append(part, data[:n]...), data[n:]
}

// Len is the number of bytes that were written and not taken, kept or not.
func (b *Buffer) Len() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// Output returns a copy of what is kept.
func (b *Buffer) Output() Output {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.output()
}

func (b *Buffer) output() Output {
	if b.total == int64(len(b.head)+len(b.ring)) {
		return Output{Head: slices.Concat(b.head, b.ring), Total: b.total}
	}
	return Output{Head: slices.Clone(b.head), Tail: slices.Concat(b.ring[b.oldest:], b.ring[:b.oldest]), Total: b.total}
}

// Take returns what is kept and starts anew. If more may follow, it leaves a
// character or terminal code that has only begun for the next time.
func (b *Buffer) Take(more bool) Output {
	b.mu.Lock()
	defer b.mu.Unlock()
	out := b.output()
	b.head, b.ring, b.oldest, b.total = nil, nil, 0, 0
	if more {
		last := &out.Head
		if out.Tail != nil {
			last = &out.Tail
		}
		n := finished(*last)
		b.add((*last)[n:])
		*last, out.Total = (*last)[:n], out.Total-b.total
	}
	return out
}
