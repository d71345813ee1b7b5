package lint_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/lint"
)

func TestASummaryCountsRepeats(t *testing.T) {
	var tools of
	for i := range 30 {
		tools = append(tools, fmt.Sprintf(`"name":"t%d","annotations":{},`, i)+takes(fmt.Sprintf(`"p%d":{"type":"string","description":"One of: x, y."}`, i)))
	}
	report := lint.Listed(listing(t, tools...))
	summary, whole := report.Summary(), report.String()
	for _, want := range []string{"t2 annotations\n  and 27 more\n", "missing-enum: 25 more like these.", "0 errors, 31 warnings. --all shows"} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}
	if strings.Contains(summary, "t29") || strings.Count(whole, "t29") != 2 {
		t.Error(summary, whole)
	}
}

func TestAServersTextStaysText(t *testing.T) {
	l := listing(t, `"name":"a\u001b[2J\nerror forged\u202e\u009b",`+takes(`"\u001b]0;x":{"type":"string","description":"One of: x, y."}`))
	l.Name = "\x1b[31m"
	report := lint.Listed(l)
	encoded, err := json.Marshal(report)
	if err != nil || !report.Fails(lint.Error) {
		t.Fatal(report, err)
	}
	for _, text := range []string{report.String(), string(encoded)} {
		if strings.ContainsAny(text, "\x1b\u202e\u009b") || strings.Contains(text, "\nerror forged") {
			t.Errorf("%q", text)
		}
	}
}

func TestWaiversHoweverTheFileIsSaved(t *testing.T) {
	const clean = "# Reviewed\n\nexposed-credential  shop_list_l*  A hint, not the real one. Größe\nmissing-enum shop_gone Obsolete\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, saved := range []string{clean, "\ufeff" + crlf, utf16, strings.TrimSpace(clean)} {
		waivers, err := lint.ReadWaivers(write(t, lint.WaiverFile, saved))
		if err != nil {
			t.Fatal(err)
		}
		report := lintShop(t, lotse.Config{}, waivers, "title", "password")
		expect(t, report, "error exposed-credential 17 shop_get_line password", "note unused-waiver 4 shop_gone")
		if text := report.Summary(); !strings.Contains(text, "shop_list_lines password\n  Reason: A hint, not the real one. Größe\n") {
			t.Error(text)
		}
	}
}

func TestBadWaivers(t *testing.T) {
	for text, want := range map[string]string{
		"missing-enum a_tool":             ":1: a waiver is a rule, a tool and a reason",
		"\nmissing-enums a_tool Why":      `:2: "missing-enums" is no rule that can be waived. Did you mean "missing-enum"?`,
		"declaration * It is fine":        "no rule that can be waived",
		"missing-enum [ Why":              "no tool's name",
		"missing-enum a_tool Gr\xf6\xdfe": "is not UTF-8",
	} {
		if _, err := lint.ReadWaivers(write(t, lint.WaiverFile, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
