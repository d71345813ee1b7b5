package edit_test

import (
	"strings"
	"testing"
)

func TestWriteOverwritesOnlyWhenTold(t *testing.T) {
	f := newFolder(t, nil)
	f.OK("write", args{"path": "new/deep/f", "content": "a\r\nb\n"})
	f.OK("write", args{"path": "empty", "content": ""})
	f.refuses("AlreadyExists", "write", args{"path": "new/deep/f", "content": "x"}, "overwrite")
	f.refuses("InvalidArguments", "write", args{"path": "empty", "content": "x", "append": true, "overwrite": true})
	f.refuses("InvalidArguments", "write", args{"path": "empty", "overwrite": true}, "content")
	f.refuses("NotAFile", "write", args{"path": "new", "content": "x", "overwrite": true})
	f.refuses("NotAFile", "write", args{"path": "new", "content": "x", "append": true})
	f.refuses("Protected", "write", args{"path": ".git/config", "content": "x"})
	for range 2 {
		f.OK("write", args{"path": "logs/log", "content": "null\n", "append": true})
	}
	f.holds(tree{"new/deep/f": "a\r\nb\n", "empty": "", "logs/log": "null\nnull\n"})
}

func TestWriteKeepsTheFormOfAFile(t *testing.T) {
	for name, c := range map[string]struct{ old, content, overwritten, appended string }{
		"CRLF":         {"a\r\n", "b\nc\n", "b\r\nc\r\n", "b\r\nc\r\n"},
		"LF":           {"a\n", "b\r\n", "b\n", "b\n"},
		"no line end":  {"a", "b\r\n", "b\r\n", "b\r\n"},
		"mixed":        {"a\nb\r\nc\nd\r\n", "a\nB\nc\nd\n", "a\nB\r\nc\nd\r\n", "a\r\nB\r\nc\r\nd\r\n"},
		"BOM":          {"\uFEFFa\n", "ü\n", "\uFEFFü\n", "ü\n"},
		"UTF-16":       {"\xFF\xFEa\x00\r\x00\n\x00", "ü\n", "\xFF\xFE\xFC\x00\r\x00\n\x00", "\xFC\x00\r\x00\n\x00"},
		"Windows-1252": {"\xE4\n", "€\n", "\x80\n", "\x80\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, tree{"o": c.old, "a": c.old})
			f.OK("write", args{"path": "o", "content": c.content, "overwrite": true})
			f.OK("write", args{"path": "a", "content": c.content, "append": true})
			f.holds(tree{"o": c.overwritten, "a": c.old + c.appended})
		})
	}
}

func TestWriteDoesNotGarble(t *testing.T) {
	f := newFolder(t, tree{"latin": "\xE4", "bin": "\x00", "bom": "\uFEFFa"})
	f.refuses("Unencodable", "write", args{"path": "latin", "content": "→", "overwrite": true}, "U+2192")
	f.refuses("Unencodable", "write", args{"path": "latin", "content": "→", "append": true})
	f.refuses("BinaryFile", "write", args{"path": "bin", "content": "a", "append": true})
	f.OK("write", args{"path": "bin", "content": "→", "overwrite": true})
	f.OK("write", args{"path": "bom", "content": "\uFEFFb", "overwrite": true})
	f.holds(tree{"latin": "\xE4", "bin": "→", "bom": "\uFEFFb"})
}

func TestAppendFindsTheEncodingDeepInALargeFile(t *testing.T) {
	plain := strings.Repeat("entry\r\n", 1<<20)
	f := newFolder(t, tree{"latin": plain + "\xE4\r\n", "ascii": plain})
	f.OK("write", args{"path": "latin", "content": "ü\n", "append": true})
	f.OK("write", args{"path": "ascii", "content": "ü\n", "append": true})
	f.holds(tree{"latin": plain + "\xE4\r\n\xFC\r\n", "ascii": plain + "ü\r\n"})
}

func TestAFoldersNameMakesNoFile(t *testing.T) {
	f := newFolder(t, nil)
	f.refuses("NotAFile", "write", args{"path": "docs/", "content": "a"}, "slash")
	f.holds(nil)
}
