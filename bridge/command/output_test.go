package command

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestABufferKeepsBothEndsHoweverItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		b, all := Buffer{Keep: 1 + random.IntN(20)}, ""
		for range random.IntN(8) {
			chunk := make([]byte, random.IntN(25))
			for i := range chunk {
				chunk[i] = byte(random.Uint32())
			}
			_, _ = b.Write(chunk)
			all += string(chunk)
		}
		head, tail := all, ""
		if len(all) > b.Keep {
			head, tail = all[:b.Keep/2], all[len(all)-(b.Keep+1)/2:]
		}
		if got := b.Output(); string(got.Head) != head || string(got.Tail) != tail || got.Total != int64(len(all)) {
			t.Fatalf("keeping %d of %q: %+v", b.Keep, all, got)
		}
	}
}

func TestTextIsTheSameWhereverItIsTaken(t *testing.T) {
	const stream, want = "\x1b[1;31mGrün\x1b(B\x1b[m 😀 \x1b]8;;file:x\x07link\x1b]8;;\x1b\\ \xe4\r\n", "Grün 😀 link \\xe4\r\n"
	for at := range len(stream) {
		var b Buffer
		_, _ = b.Write([]byte(stream[:at]))
		got := b.Take(true).String()
		_, _ = b.Write([]byte(stream[at:]))
		if got += b.Take(false).String(); got != want {
			t.Errorf("split at %d: %q", at, got)
		}
	}
	if got := Text([]byte("\xff\xfeG\x00\xfc\x00")); got != "Gü" {
		t.Errorf("%q", got)
	}
}

func TestABatchFileGetsNoShellSyntax(t *testing.T) {
	if !isBatch(`C:\npm.CMD. `) || isBatch(`C:\cmd.exe`) {
		t.Error("the extension is misjudged")
	}
	got, err := batchLine([]string{`C:\Program Files (x86)\npm.cmd`, "test", "", "a=b", `my dir\`})
	if want := `cmd.exe /d /v:off /s /c ""C:\Program Files (x86)\npm.cmd" test "" "a=b" "my dir\\""`; err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}
	for _, arg := range []string{"a&b", `a"`, "%PATH%", "!a!", "a\nb", "a|b", ">b", "^"} {
		if _, err := batchLine([]string{`C:\npm.cmd`, arg}); err == nil || !strings.Contains(err.Error(), "batch file") {
			t.Errorf("%q: %v", arg, err)
		}
	}
}
