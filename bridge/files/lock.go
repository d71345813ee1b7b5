package files

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// held is shared by all Roots, because two of them may reach the same file.
var held struct {
	sync.Mutex
	locks []*heldLock
}

type heldLock struct {
	places   []place
	released chan struct{}
}

// place is a path with all that is below it.
type place struct {
	// name is folded, and ends in a separator. Where letter case does count, that costs only a wait.
	name string
	info fs.FileInfo // tells hard links; nil if nothing is there
}

func (a place) overlaps(b place) bool {
	return strings.HasPrefix(a.name, b.name) || strings.HasPrefix(b.name, a.name) || os.SameFile(a.info, b.info)
}

func (a place) sameFile(b place) bool {
	return a.info == nil && b.info == nil || os.SameFile(a.info, b.info)
}

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// lock waits until no other write touches any of the paths. It takes them all at once, so it cannot deadlock.
func lock(ctx context.Context, paths ...Path) (unlock func(), err error) {
	for ctx.Err() == nil {
		mine := &heldLock{places: placesOf(paths), released: make(chan struct{})}
		if other := mine.take(); other != nil {
			select {
			case <-other.released:
			case <-ctx.Done():
			}
			continue
		}
		// A write that ended just now may have put another file at one of the paths.
		if !slices.EqualFunc(mine.places, placesOf(paths), place.sameFile) {
			mine.release()
			continue
		}
		for _, p := range paths {
			if err := p.stillResolved(); err != nil {
				mine.release()
				return nil, err
			}
		}
		return mine.release, nil
	}
	return nil, ctx.Err()
}

func placesOf(paths []Path) []place {
	const separator = string(filepath.Separator)
	places := make([]place, len(paths))
	for i, p := range paths {
		places[i].name = strings.TrimSuffix(fold(p.Abs()), separator) + separator
		places[i].info, _ = p.look() // the write will meet the error itself
	}
	return places
}

// take returns the lock that is in the way, or nil once l is held.
func (l *heldLock) take() *heldLock {
	held.Lock()
	defer held.Unlock()
	for _, other := range held.locks {
		for _, mine := range l.places {
			if slices.ContainsFunc(other.places, mine.overlaps) {
				return other
			}
		}
	}
	held.locks = append(held.locks, l)
	return nil
}

func (l *heldLock) release() {
	held.Lock()
	defer held.Unlock()
	held.locks = slices.DeleteFunc(held.locks, func(other *heldLock) bool { return other == l })
	close(l.released)
}
