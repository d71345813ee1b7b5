package manifest_test

import (
	"os"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

func TestARewrittenManifestOffersTheSame(t *testing.T) {
	for _, dir := range []string{"../examples/billing", "../examples/chinook", "../examples/media"} {
		text, err := os.ReadFile(dir + "/lotse.yaml")
		must(t, err)
		doc, err := manifest.Unmarshal[manifest.Document]("lotse.yaml", text)
		must(t, err)
		written, err := manifest.Marshal(doc)
		must(t, err)
		offline := manifest.Options{Offline: true}
		before, after := serve(t, dir, offline).Surface(), serve(t, folder(t, "lotse.yaml", string(written)), offline).Surface()
		if !reflect.DeepEqual(before, after) {
			t.Errorf("%s differs as:\n%s", dir, written)
		}
	}
}

func TestAnyTextSurvivesWriting(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"", "no", "null", "~", "1.10", "1e999", "true", "<<", "*", "a: b", "a, b", "#", "{id}", "---", "a\n", "a\n\n", "a\r\nb", "\uFEFF"})
	texts := rapid.OneOf(awkward, rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a \t\n:#-?'\"\\"))))
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		var m manifest.Model
		m.Fields.Set(text, manifest.Field{Description: text, Enum: []string{text}, Default: model.Record{text: []any{text}}})
		part := manifest.Part{Instructions: []string{text}, Models: manifest.Map[manifest.Model]{{Name: "M", Value: m}}}
		written, err := manifest.Marshal(&part)
		if err != nil {
			t.Fatal(err)
		}
		read, err := manifest.Unmarshal[manifest.Part]("part.yaml", written)
		if err != nil {
			t.Fatalf("%v\n%s", err, written)
		}
		f := read.Models.Get("M").Fields.Get(text)
		if f == nil || read.Instructions[0] != text || f.Description != text || f.Enum[0] != text || !reflect.DeepEqual(f.Default, m.Fields[0].Value.Default) {
			t.Fatalf("read %+v from:\n%s", f, written)
		}
	})
}
