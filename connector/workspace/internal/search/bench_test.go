//go:build unix

package search

import (
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/lotse-mcp/lotse/lotsetest"
)

// BenchmarkBesideRipgrep reports the CPU time of a search through Go's source
// tree, all its pages included, as a multiple of ripgrep's.
func BenchmarkBesideRipgrep(b *testing.B) {
	dir := goSource(b)
	server := serve(b, dir)
	server.OK("search", lotsetest.Args{"pattern": "lotse"}) // whoever goes first would pay for reading the disk
	for _, c := range []struct {
		name, pattern string
		target        float64
	}{
		{"literal", `ErrDeadlineExceeded`, 1.2},
		{"literal of common letters", `internal state`, 1.2},
		{"ignoring case", `(?i)deadlineexceeded`, 1.2},
		{"ignoring case with s and k", `(?i)session ticket`, 1.2},
		{"regex with a literal", `func \(\w+ \*?\w+\) ServeHTTP\(`, 1.2},
		{"regex with an inner literal", `\w+Deadline\(t time\.Time\)`, 1.2},
		{"alternation", `FIXME|XXX:|HACK`, 1.2},
		{"alternation of common letters", `deadlocked|livelock|starvation`, 1.2},
		{"no literal", `[A-Z]{5}[0-9]{3}[a-z]{2}`, 2.5},
		{"no literal with Unicode classes", `^\w{30}\s\w{10}`, 2.5},
		// So many words go straight to the DFA.
		{"twelve words", `deadlocked|livelock|starvation|banana|kitten|puppy|walrus|tomato|giraffe|pelican|oyster|lettuce`, 2.5},
		// Each page resumes the walk, and is presented and parsed.
		{"thousands of hits", `errors\.New`, 2.5},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				before := cpuTime(b)
				server.Whole(server.OK("search", lotsetest.Args{"pattern": c.pattern}))
				ours += cpuTime(b) - before

				rg := exec.Command(program(b, "rg"), "--no-config", "--hidden", "--no-require-git", "--line-number", c.pattern, dir)
				if _, err := rg.Output(); err != nil && rg.ProcessState.ExitCode() != 1 {
					b.Fatal(err)
				}
				theirs += rg.ProcessState.UserTime() + rg.ProcessState.SystemTime()
			}
			ratio := float64(ours) / float64(theirs)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cpu-ms")
			b.ReportMetric(ratio, "x-ripgrep")
			if ratio > c.target {
				b.Errorf("takes %.2f times ripgrep's CPU, and may take %.1f", ratio, c.target)
			}
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
