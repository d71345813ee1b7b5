package importer_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse/internal/importer"
)

func TestRule(t *testing.T) {
	for _, c := range []struct {
		description string
		isNumber    bool
		want        string
	}{
		{"The total. Given in cents. Never negative.", true, "Given in cents."},
		{"Amount in the smallest currency unit (e.g. 100 for $1.00). It may change.", true, "Amount in the smallest currency unit (e.g. 100 for $1.00)."},
		{"Timeout (ms)", true, "Timeout (ms)"},
		{"Size in KiB", true, "Size in KiB"},
		{"Milliseconds until the next try.", true, "Milliseconds until the next try."},
		{"Temperature in Celsius.", true, "Temperature in Celsius."},
		{"Distance in km.", true, "Distance in km."},
		{"Weight. Unit: lb.", true, "Unit: lb."},
		{"Measured in seconds since the Unix epoch.", true, "Measured in seconds since the Unix epoch."},
		{"State: 0 = open, 1 = closed.", true, "State: 0 = open, 1 = closed."},
		{"The priority. 1 = low. 2 = high. Set by staff.", true, "1 = low. 2 = high."},
		{"Level * `0` - Guest * `1` - Admin", true, "Level * `0` - Guest * `1` - Admin"},
		{"A=active, D=deleted", false, "A=active, D=deleted"},
		{"Three-letter ISO currency code, in lowercase. Must be supported.", false, "Three-letter ISO currency code, in lowercase."},
		{"The file, base64 encoded.", false, "The file, base64 encoded."},
		{"A link that expires in minutes.", false, ""},
		{"The number of comments.", true, ""},
		{"Between 1 and 100, and 20 by default.", true, ""},
		{"", true, ""},
	} {
		if got := importer.Rule(c.description, c.isNumber); got != c.want {
			t.Errorf("Rule(%q) = %q, want %q", c.description, got, c.want)
		}
	}
}

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{
		"It fits as it is.":                  "It fits as it is.",
		"First one. Second one. Third one.":  "First one. Second one.",
		"Use e.g. this one, or another one.": "Use e.g. this one, or…",
	} {
		if got := importer.Shorten(text, 24); got != want {
			t.Errorf("Shorten(%q) = %q, want %q", text, got, want)
		}
	}
	if got := importer.Shorten(strings.Repeat("語", 20), 25); !utf8.ValidString(got) || got != strings.Repeat("語", 8)+"…" {
		t.Errorf("text without spaces became %q", got)
	}
}
