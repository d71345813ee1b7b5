package test

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/lotse-mcp/lotse/internal/testenv"
)

// withEachClient runs a script with both official clients over both transports, and passes on its output.
func withEachClient(t *testing.T, script string, server, variables []string, check func(t *testing.T, printed []byte)) {
	t.Helper()
	for _, version := range []string{"1", "2"} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run("v"+version+" "+transport, func(t *testing.T) {
				t.Parallel()
				client := testenv.Node(t, script, version)
				client.Env = append(client.Env, variables...)
				if transport == "http" {
					url, _ := startHTTP(t, client.Env, slices.Clone(server))
					client.Args = append(client.Args, url)
				} else {
					client.Args = append(client.Args, server...)
				}
				printed, _ := output(t, client)
				check(t, printed)
			})
		}
	}
}

func TestOfficialClientsReadAllOfChinook(t *testing.T) {
	variables := []string{"CHINOOK_DB=" + loadChinook(t)}
	var everyTrack []int
	for id := range 3503 {
		everyTrack = append(everyTrack, id+1)
	}
	for _, setting := range []struct {
		name   string
		flags  []string
		budget int
	}{
		{"default", nil, 16384},
		{"small budget", []string{"--max-result-bytes", "2048"}, 2048},
		{"output schemas", []string{"--output-schemas"}, 16384},
	} {
		t.Run(setting.name, func(t *testing.T) {
			withEachClient(t, "clients/tracks.ts", serving(t, "chinook", setting.flags...), variables, func(t *testing.T, printed []byte) {
				var seen struct {
					IDs          []int
					Largest      int
					OutputSchema bool
				}
				must(t, json.Unmarshal(printed, &seen))
				slices.Sort(seen.IDs)
				if !slices.Equal(seen.IDs, everyTrack) {
					t.Errorf("got %d tracks, want each of %d exactly once", len(seen.IDs), len(everyTrack))
				}
				if seen.Largest > setting.budget {
					t.Errorf("an answer has %d bytes; the budget is %d", seen.Largest, setting.budget)
				}
				if want := slices.Contains(setting.flags, "--output-schemas"); seen.OutputSchema != want {
					t.Errorf("output schema listed: %v, want %v", seen.OutputSchema, want)
				}
			})
		})
	}
}

func TestOfficialClientsConfirm(t *testing.T) {
	withEachClient(t, "clients/confirm.ts", servingFixture(t), nil, func(t *testing.T, printed []byte) {
		const want = `{"unable":{"asked":0,"runs":0},"decline":{"asked":1,"runs":0},"cancel":{"asked":1,"runs":0},"accept":{"asked":1,"runs":1}}` + "\n"
		if string(printed) != want {
			t.Errorf("got  %swant %s", printed, want)
		}
	})
}

func loadChinook(t *testing.T) string {
	t.Helper()
	file, err := os.Open(testenv.Shared(t, "data/sql/Chinook_Sqlite.sql.gz"))
	must(t, err)
	defer func() { must(t, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	script, err := io.ReadAll(unzipped)
	must(t, err)

	path := filepath.Join(t.TempDir(), "chinook.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), "BEGIN;"+string(script)+"COMMIT;")
	must(t, err)
	must(t, db.Close())
	return path
}
