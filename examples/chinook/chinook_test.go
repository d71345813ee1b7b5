package chinook_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/manifest"
)

func chinook(t *testing.T) *lotsetest.Server {
	t.Helper()
	dump, path := testenv.Shared(t, "data/sql/Chinook_Sqlite.sql.gz"), filepath.Join(t.TempDir(), "chinook.db")
	db := sqldb.SQLite(path, func() (string, error) { return gunzip(dump) })
	defer db.Close()
	if err := db.Read(t.Context(), func(*sqldb.Tx) error { return nil }); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CHINOOK_DB", path)
	app, err := manifest.Load(".", manifest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return lotsetest.New(t, app)
}

func gunzip(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(unzipped)
	return string(text), err
}

func TestChinook(t *testing.T) {
	server := chinook(t)

	for kind, rows := range map[string]int{"track": 3503, "album": 347, "artist": 275, "customer": 59} {
		first := server.OK("list_"+kind+"s", nil)
		all, _ := server.Whole(first)
		distinct := map[any]bool{}
		for _, item := range all.([]any) {
			distinct[item.(map[string]any)[kind+"_id"]] = true
		}
		if len(all.([]any)) != rows || len(distinct) != rows || *first.Page.Total != rows {
			t.Errorf("%d %ss, %d distinct, total %d; want %d", len(all.([]any)), kind, len(distinct), *first.Page.Total, rows)
		}
	}

	track := server.OK("get_track", lotsetest.Args{"track_id": 1})
	if !strings.Contains(track.Text, `"genre":"Rock","milliseconds":343719,"unit_price":0.99,"playlists":["Music","Heavy Metal Classic"]`) {
		t.Errorf("track: %s", track.Text)
	}
	if album := server.Follow(track.Actions[0]); album.Page.Shown != 10 {
		t.Errorf("its album: %s", album.Text)
	}

	customers := server.OK("list_customers", lotsetest.Args{"country": "brazil"})
	for _, customer := range customers.Items() {
		for _, field := range []string{"name", "email", "phone"} {
			if !strings.HasPrefix(customer[field].(string), "[masked]") {
				t.Errorf("%s shows: %v", field, customer)
			}
		}
	}
	if customers.Page.Shown != 5 {
		t.Errorf("customers: %s", customers.Text)
	}
}
