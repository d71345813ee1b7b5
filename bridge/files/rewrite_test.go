//go:build unix

package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lotse-mcp/lotse/fault"
)

func TestRewriteCreatesChangesAndDeletes(t *testing.T) {
	long := strings.Repeat("n", 255)
	f := newFixture(t, tree{"changed": "old", "deleted": "old", "same": "same", "target": "old", "link": "-> target", long: "old"})
	same := f.stat("same")
	check(t, f.put(tree{"changed": "new", "deleted": gone, "same": "same", "link": "new", "a/b/empty": "", "never/there": gone, long: "new"}))
	wantTree(t, f.dir, tree{"changed": "new", "same": "same", "target": "new", "link": "-> target", "a/b/empty": "", long: "new"})
	if !f.path("same").isStill(same) {
		t.Error("an equal file was written")
	}
}

func TestRewriteSeesAChangeInPlaceAndSetsModes(t *testing.T) {
	f := newFixture(t, tree{"a": "old", "b": "b"})
	check(t, f.Rewrite(t.Context(), []Path{f.path("a"), f.path("b"), f.path("c")}, func(c []Content) error {
		copy(c[0].Data, "new")
		c[0].Mode, c[1].Mode, c[2].Mode, c[2].Exists = 0, 0o755, 0o777, true
		return nil
	}))
	wantTree(t, f.dir, tree{"a": "new", "b": "b", "c": ""})
	if a, b, c := f.stat("a").Mode(), f.stat("b").Mode(), f.stat("c").Mode(); a != 0o644 || b != 0o755 || c != 0o777 {
		t.Errorf("the modes are %v, %v and %v", a, b, c)
	}
}

// everyWrite has each way to give the file "file" more content.
func everyWrite(t *testing.T, test func(t *testing.T, f fixture, write func() error, want string)) {
	long := strings.Repeat("+", shortAppend+1)
	for name, c := range map[string]struct {
		write func(fixture) error
		want  string
	}{
		"rewrite":      {func(f fixture) error { return f.put(tree{"file": "n"}) }, "n"},
		"several":      {func(f fixture) error { return f.put(tree{"file": "longer", "source": "changed"}) }, "longer"},
		"short append": {func(f fixture) error { return f.add("file", "+") }, "old+"},
		"long append":  {func(f fixture) error { return f.add("file", long) }, "old" + long},
		"copy":         {func(f fixture) error { return f.copy("source", "file", true) }, "copied"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"file": "old", "source": "copied"})
			test(t, f, func() error {
				err := c.write(f)
				check(t, os.Remove(f.abs("source")))
				return err
			}, c.want)
		})
	}
}

func TestWritesKeepTheMode(t *testing.T) {
	everyWrite(t, func(t *testing.T, f fixture, write func() error, want string) {
		const mode = 0o775 | fs.ModeSetgid
		check(t, os.Chmod(f.abs("file"), mode))
		check(t, write())
		wantTree(t, f.dir, tree{"file": want})
		if got := f.stat("file").Mode(); got != mode {
			t.Errorf("the mode is %v", got)
		}
	})
}

func TestWritesKeepHardLinks(t *testing.T) {
	everyWrite(t, func(t *testing.T, f fixture, write func() error, want string) {
		check(t, os.Link(f.abs("file"), f.abs("twin")))
		check(t, write())
		wantTree(t, f.dir, tree{"file": want, "twin": want})
		if !os.SameFile(f.stat("file"), f.stat("twin")) {
			t.Error("the link is broken")
		}
	})
}

func TestWritesRefuseAReadOnlyFile(t *testing.T) {
	everyWrite(t, func(t *testing.T, f fixture, write func() error, _ string) {
		check(t, os.Chmod(f.abs("file"), 0o444))
		wantCode(t, write(), CodeReadOnly)
		wantTree(t, f.dir, tree{"file": "old"})
	})
}

func TestRewriteRefusals(t *testing.T) {
	content := tree{"a": "a", "link": "-> a", "twin": "a"}
	f := newFixture(t, tree{"a": "a", "link": "-> a"})
	check(t, os.Link(f.abs("a"), f.abs("twin")))
	wantCode(t, f.put(tree{"a": "1", "link": "2"}), CodeSameFile)
	wantCode(t, f.put(tree{"a": "1", "twin": "2"}), CodeSameFile)
	wantCode(t, f.put(tree{"new": "1", "./new": "2"}), CodeSameFile)
	wantCode(t, f.put(tree{"a": "1", "new": "2", "new/below": "3"}), CodeNotAFolder)
	refusal := errors.New("no")
	if err := f.Rewrite(t.Context(), []Path{f.path("a")}, func(c []Content) error { c[0].Data = nil; return refusal }); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := f.Rewrite(ctx, []Path{f.path("x/y")}, func(c []Content) error { c[0].Exists = true; cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantTree(t, f.dir, content)
}

func TestALargeFileIsOnlyAppendedTo(t *testing.T) {
	f := newFixture(t, tree{"large": ""})
	check(t, os.Truncate(f.abs("large"), MaxRewrite+1))
	wantCode(t, f.put(tree{"large": ""}), CodeTooLarge)
	check(t, f.add("large", strings.Repeat("+", 2*shortAppend)))
	if size := f.stat("large").Size(); size != MaxRewrite+1+2*shortAppend {
		t.Errorf("the size is %d", size)
	}
	many := tree{"a": "", "b": "", "c": "", "d": "", "e": ""}
	plant(t, f.dir, many)
	for name := range many {
		check(t, os.Truncate(f.abs(name), MaxRewrite))
	}
	wantCode(t, f.put(many), CodeTooLarge)
}

func TestAShortAppendSharesALog(t *testing.T) {
	f := newFixture(t, nil)
	check(t, f.add("logs/log", "1"))
	log, err := os.OpenFile(f.abs("logs/log"), os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer log.Close()
	check(t, f.add("logs/log", "2"))
	_, err = log.WriteString("3")
	check(t, err)
	wantTree(t, f.dir, tree{"logs/log": "123"})
}

func TestAChangeByAnotherProgramIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		other func(f fixture)
		want  tree
	}{
		"same size and time": {func(f fixture) {
			then := f.stat("b").ModTime()
			plant(t, f.dir, tree{"b": "OLD"})
			check(t, os.Chtimes(f.abs("b"), then, then))
		}, tree{"a": "old", "b": "OLD"}},
		"grown":   {func(f fixture) { plant(t, f.dir, tree{"b": "older"}) }, tree{"a": "old", "b": "older"}},
		"created": {func(f fixture) { plant(t, f.dir, tree{"c": "theirs"}) }, tree{"a": "old", "b": "old", "c": "theirs"}},
		"deleted": {func(f fixture) { check(t, os.Remove(f.abs("b"))) }, tree{"a": "old"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tree{"a": "old", "b": "old"})
			wantCode(t, f.putDuring(tree{"a": "new", "b": "new", "c": "new", "d/e": "new"}, func() { c.other(f) }), CodeChanged)
			wantTree(t, f.dir, c.want)
		})
	}
}

func TestALateFailureRollsEverythingBack(t *testing.T) {
	for step, spoil := range map[string]func(*write) Path{
		"swap":            func(w *write) Path { return w.fresh },
		"update original": func(w *write) Path { return w.original },
	} {
		t.Run(step, func(t *testing.T) {
			f := newFixture(t, tree{"plain": "old", "deleted": "old", "linked": "old", "last": "old"})
			check(t, os.Link(f.abs("linked"), f.abs("twin")))
			check(t, os.Link(f.abs("last"), f.abs("last twin")))
			writes := []*write{{path: f.path("deleted"), old: f.stat("deleted")}, {path: f.path("a/b/new"), content: strings.NewReader("new")}}
			for _, name := range []string{"plain", "linked", "last"} {
				writes = append(writes, &write{path: f.path(name), old: f.stat(name), content: strings.NewReader("new and longer"), perm: 0o755})
			}
			err := store(t.Context(), writes, func() error { return os.Remove(spoil(writes[4]).Abs()) })

			want := tree{"plain": "old", "deleted": "old", "linked": "old", "twin": "old", "last": "old", "last twin": "old"}
			if last := writes[4]; step == "swap" {
				wantCode(t, err, CodeNotFound)
			} else {
				// Its original is gone, so the error must lead to the backup.
				want["last"], want[last.backup.Rel] = "new and longer", "old"
				if f, _ := errors.AsType[*fault.Error](err); f == nil || f.Applied != fault.AppliedUnknown || !strings.Contains(f.Error(), last.backup.Rel) {
					t.Errorf("got %v", err)
				}
			}
			wantTree(t, f.dir, want)
			for _, w := range writes[:4] {
				if !w.path.isStill(w.old) {
					t.Errorf("%s is not what it was", w.path)
				}
			}
		})
	}
}

func TestConcurrentWritesAllLand(t *testing.T) {
	for _, hardLink := range []bool{false, true} {
		f := newFixture(t, tree{"dir/file": "", "link": "-> dir/file", "other": ""})
		inner := openFixture(t, f.abs("dir"))
		paths := []Path{f.path("dir/file"), f.path("link"), inner.path("file")}
		if hardLink {
			check(t, os.Link(f.abs("dir/file"), f.abs("twin")))
			paths = append(paths, f.path("twin"))
		}
		var group sync.WaitGroup
		for i := range 20 {
			both := []Path{paths[i%len(paths)], f.path("other")}
			if i%2 == 0 {
				both = []Path{both[1], both[0]}
			}
			for _, some := range [][]Path{both, {paths[i%len(paths)]}} {
				group.Go(func() {
					if err := []fixture{f, inner}[i%2].Rewrite(t.Context(), some, func(c []Content) error {
						for i := range c {
							c[i].Data = append(c[i].Data, '+')
						}
						return nil
					}); err != nil {
						t.Error(err)
					}
				})
			}
		}
		group.Wait()
		want := tree{"dir/file": strings.Repeat("+", 40), "link": "-> dir/file", "other": strings.Repeat("+", 20)}
		if hardLink {
			want["twin"] = want["dir/file"]
		}
		wantTree(t, f.dir, want)
	}
}

func TestAWriteHoldsUpOnlyThoseThatOverlap(t *testing.T) {
	f := newFixture(t, tree{"dir/a": "old"})
	check(t, f.putDuring(tree{"dir/a": "new"}, func() {
		check(t, f.put(tree{"dir/ab": "new"}))
		for _, name := range []string{"dir", "DIR/A"} {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			if _, err := f.Remove(ctx, f.path(name), true); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("removing %s: %v", name, err)
			}
			cancel()
		}
	}))
	wantTree(t, f.dir, tree{"dir/a": "new", "dir/ab": "new"})
}

const victimSize = 2 << 20

func TestAKillLeavesTheOldOrTheNewFile(t *testing.T) {
	if dir := os.Getenv("LOTSE_TEST_WRITE_IN"); dir != "" {
		f := openFixture(t, dir)
		for i := range 1000 { // far more than it lives to do
			check(t, f.put(tree{"file": strings.Repeat(string(rune('b'+i%20)), victimSize)}))
			fmt.Println("written")
		}
	}
	for round := range 24 {
		f := newFixture(t, tree{"file": strings.Repeat("a", victimSize)})
		if round%2 == 1 {
			check(t, os.Link(f.abs("file"), f.abs("twin")))
		}
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LOTSE_TEST_WRITE_IN="+f.dir)
		out, err := child.StdoutPipe()
		check(t, err)
		check(t, child.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(round) * 1300 * time.Microsecond)
		check(t, child.Process.Kill())
		if err := child.Wait(); line != "written\n" || child.ProcessState.Exited() {
			t.Fatalf("the child said %q and ended with %v", line, err)
		}
		data, err := os.ReadFile(f.abs("file"))
		check(t, err)
		if len(data) != victimSize || data[0] == 'a' || bytes.Count(data, data[:1]) != victimSize {
			t.Fatalf("round %d left a torn or outdated file of %d bytes", round, len(data))
		}
	}
}
