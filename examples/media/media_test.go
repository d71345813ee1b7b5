package media_test

import (
	"bytes"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

type args = lotsetest.Args

// film has a name that ffmpeg would take for an option.
const film = "-my film.mkv"

func media(t *testing.T) (server *lotsetest.Server, dir string) {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		testenv.Missing(t, "needs ffmpeg")
	}
	dir = t.TempDir()
	record := append(strings.Fields("-f lavfi -i testsrc=size=64x48:rate=5 -f lavfi -i sine -t 3 -c:v mpeg4 -c:a flac"), filepath.Join(dir, film))
	if output, err := exec.CommandContext(t.Context(), "ffmpeg", record...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	t.Setenv("MEDIA_DIR", dir)
	app, err := manifest.Load(".", manifest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return lotsetest.New(t, app), dir
}

func TestConvertingAndLooking(t *testing.T) {
	server, dir := media(t)
	if got := server.OK("inspect", args{"input": film}).Text; !strings.Contains(got, `"codec_name":"mpeg4","width":64,"height":48`) || strings.Contains(got, dir) {
		t.Error(got)
	}

	frame := server.OK("frame", args{"input": film, "at": 1, "width": 32})
	if size, err := jpeg.DecodeConfig(bytes.NewReader(frame.Files[0].Data)); err != nil || size.Width != 32 || frame.Files[0].MediaType != "image/jpeg" {
		t.Errorf("%v: %+v in %s", err, size, frame.Text)
	}
	if late := server.Call("frame", args{"input": film, "at": 100}); late.Code == "" {
		t.Errorf("a frame after the end: %s", late.Text)
	}

	made := server.OK("convert", args{"input": film, "output": "sound.wav", "start": 1, "seconds": 0.5})
	if got := server.Follow(made.Actions[0]).Text; !regexp.MustCompile(`"duration":"0\.(49|50)`).MatchString(got) {
		t.Error(got)
	}
	if again := server.Call("convert", args{"input": film, "output": "sound.wav"}); again.Applied != "unknown" || !strings.Contains(again.Details, "already exists") {
		t.Error(again.Text)
	}
	if longer := server.OK("convert", args{"input": film, "output": "sound.wav", "overwrite": true}); longer.Record()["bytes"] == made.Record()["bytes"] {
		t.Error(longer.Text)
	}
}

func TestOnlyFilesInTheFolderAreReached(t *testing.T) {
	server, dir := media(t)
	if got := server.Fails("OutsideRoots", "convert", args{"input": film, "output": filepath.Join(t.TempDir(), "copy.mkv")}); got.Applied != "no" {
		t.Error(got.Text)
	}
	if got := server.Fails("CommandFailed", "inspect", args{"input": "concat:" + film + "|" + film}); !strings.Contains(got.Details, "No such file") {
		t.Error(got.Text)
	}
	if err := os.WriteFile(filepath.Join(dir, "list.mkv"), []byte("ffconcat version 1.0\nfile other.mkv\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := server.Fails("CommandFailed", "inspect", args{"input": "list.mkv"}); !strings.Contains(got.Details, "whitelist") {
		t.Error(got.Text)
	}
}
