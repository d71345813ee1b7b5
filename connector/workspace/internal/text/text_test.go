package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/connector/workspace/internal/text"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		data, want string
		encoding   text.Encoding
	}{
		{"", "", text.UTF8},
		{"Grüße\r\n", "Grüße\r\n", text.UTF8},
		{"\xEF\xBB\xBFä", "ä", text.UTF8BOM},
		{"\xFF\xFEa\x00\x3D\xD8\x00\xDE", "a😀", text.UTF16LE},
		{"\xFE\xFF\x00a\xD8\x3D\xDE\x00", "a😀", text.UTF16BE},
		{"\xFF\xFE\x3D\xD8a\x00b", "\uFFFDa\uFFFD", text.UTF16LE},
		{"Gr\xFC\xDFe \x80", "Grüße €", text.Windows1252},
		{"\x84Gru\xDF\x93", "„Gruß“", text.Windows1252},
		{"schön caf\xE9", "schön café", text.UTF8},
	} {
		data := []byte(c.data)
		if got, encoding := text.Decode(data), text.Detect(data); string(got) != c.want || encoding != c.encoding || text.IsBinary(data) {
			t.Errorf("%q is %q in %s, binary: %t", c.data, got, encoding, text.IsBinary(data))
		}
	}
}

func TestDecodeDoesNotCopyUTF8(t *testing.T) {
	if data := []byte("Grüße"); &text.Decode(data)[0] != &data[0] {
		t.Error("it was copied")
	}
}

func TestBinaries(t *testing.T) {
	for _, head := range []string{"\x7FELF\x00", "a\x00b\x00", "\xFF\xFE\x00\x00a\x00\x00\x00"} {
		if !text.IsBinary([]byte(head)) {
			t.Errorf("%q passes for text", head)
		}
	}
}

func TestASampleEndsWithAWholeCharacter(t *testing.T) {
	for _, before := range []int{256<<10 - 1, 256<<10 - 2, 256<<10 - 3} {
		file := strings.NewReader(strings.Repeat("a", before) + "😀" + strings.Repeat("a", text.MaxWhole))
		sample, err := text.Sample(file, file.Size())
		if err != nil || len(sample) != before || text.Detect(sample) != text.UTF8 {
			t.Errorf("%d bytes in %s: %v", len(sample), text.Detect(sample), err)
		}
	}
}

func TestADiffOfManyChangesHoldsOnlyThose(t *testing.T) {
	var before, after strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&before, "keep %d\nold %d\n", i, i)
		fmt.Fprintf(&after, "keep %d\nnew %d\n", i, i)
	}
	diff, err := text.Unified("a", "b", before.String(), after.String())
	if err != nil || strings.Contains(diff, "-keep") || strings.Count(diff, "\n+new") != 1000 {
		t.Errorf("%d unchanged lines are shown as removed: %v", strings.Count(diff, "-keep"), err)
	}
}

func TestNearest(t *testing.T) {
	const file = "package p\n\nfunc open(name string) error {\n\treturn os.Open(name)\n}\n\nfunc shut() {\n\tdone <- true\n}\n"
	for wanted, want := range map[string]string{
		"    return os.Open(name)":        "Only the white space differs.|The nearest text is at line 4:|\treturn os.Open(name)",
		"func Open(path string) error {":  "The nearest text is at line 3:|func open(name string) error {",
		"func shut() {\n\tdone <- false":  `The first line that differs is your "\tdone <- false".|The nearest text is at line 7:|func shut() {` + "\n\tdone <- true",
		"SELECT count(*) FROM warehouses": "Nothing in the file is like it.",
		"§":                               "Nothing in the file is like it.",
	} {
		if got := strings.Join(text.Nearest(file, wanted), "|"); got != want {
			t.Errorf("%q: %q", wanted, got)
		}
	}
	long := strings.Repeat("ä;", 1e5) + "var total=price*count" + strings.Repeat(";ö", 1e5)
	if got := text.Nearest(long, "var total=price+count")[1]; !strings.Contains(got, "price*count") || len(got) > 500 {
		t.Errorf("in a long line: %d bytes", len(got))
	}
}
