package model_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/model"
)

func Example() {
	type Task struct {
		ID    int64   `json:"id" id:"task"`
		Title string  `json:"title" fill:"create,update" max:"80"`
		Note  *string `json:"note" fill:"update"`
	}
	params := model.Of[Task]().Params(model.Update)
	args, _ := params.Decode([]byte(`{"ID": "7", "clear": ["note"]}`), nil)
	fmt.Printf("%s\n%v\n", params.Schema(), args)
	// Output:
	// {"type":"object","properties":{"id":{"type":"integer"},"title":{"type":"string","maxLength":80},"note":{"type":"string"},"clear":{"type":"array","description":"Fields to set to null.","items":{"type":"string","enum":["note"]}}},"required":["id"]}
	// map[id:7 note:<nil>]
}

func TestTheSchemaShowsWhatIsDeclaredInAFormThatHostsAccept(t *testing.T) {
	type filter struct {
		Any []filter `json:"any,omitempty"`
	}
	type params struct {
		Size   int            `json:"size" doc:"How many." rule:"Pieces." enum:"1,2" default:"2"`
		Ratio  float64        `json:"ratio" min:"0" max:"1.5"`
		Where  *filter        `json:"where"`
		Labels map[string]any `json:"labels"`
		Value  any            `json:"value"`
		Empty  struct{}       `json:"empty"`
	}
	want := `{"type":"object","properties":{` +
		`"size":{"type":"integer","description":"How many. Pieces.","enum":[1,2],"default":2},` +
		`"ratio":{"type":"number","minimum":0,"maximum":1.5},` +
		`"where":{"type":"object","properties":{"any":{"type":"array","items":{"type":"object","properties":{},"additionalProperties":true}}}},` +
		`"labels":{"type":"object","properties":{},"additionalProperties":true},` +
		`"value":{"type":"string","description":"Any value, as JSON text."},` +
		`"empty":{"type":"object","properties":{}}},"required":["ratio","labels","value","empty"]}`
	if got := string(model.Of[params]().Schema()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAMalformedTagIsAMistakeAndNotAShownField(t *testing.T) {
	// Built at run time, since go vet would catch it in a declaration.
	malformed := reflect.StructOf([]reflect.StructField{{Name: "Pin", Type: reflect.TypeFor[string](), Tag: `json:pin lotse:"hidden"`}})
	var checker model.Checker
	checker.Check(model.OfType(malformed))
	if len(checker.Mistakes) != 1 || !strings.Contains(checker.Mistakes[0].Error(), "malformed tag") {
		t.Error(checker.Mistakes)
	}
}

func TestMasksFailClosed(t *testing.T) {
	for _, c := range []struct {
		mask       model.Mask
		text, want string
	}{
		{model.MaskLast4, "4111111111114242", "[masked]4242"},
		{model.MaskLast4, "12345", "[masked]"},
		{model.MaskEmail, "a@b.example", "[masked]@b.example"},
		{model.MaskEmail, "a@b.example, c@d.example", "[masked]"},
		{model.MaskEmail, "p@ssword", "[masked]"},
		{"unknown", "text", "[masked]"},
	} {
		if got := c.mask.Apply(c.text); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
