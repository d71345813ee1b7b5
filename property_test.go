package lotse_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/model"
	"github.com/lotse-mcp/lotse/present"
)

// world draws a model and data for it. Along with each raw value it works out,
// by rules of its own, what an agent should end up with.
type world struct {
	*rapid.T
	unshown map[*model.Field]bool
	fields  int
}

func (w *world) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(w.T, "chance") == n }

func (w *world) model(depth int, prefix string) (m *model.Model, show []string) {
	m = &model.Model{Name: "M"}
	for i := range rapid.IntRange(1, 6).Draw(w.T, "fields") {
		w.fields++
		name := fmt.Sprintf("f%d", w.fields)
		field, inner := w.field(depth, prefix+name)
		field.Name, field.Untrusted = name, w.oneIn(6)
		m.Fields = append(m.Fields, field)
		switch fate := rapid.IntRange(1, 6).Draw(w.T, "fate"); {
		case i > 0 && fate == 5:
			field.Hidden = true
		case i > 0 && fate == 6:
			w.unshown[field] = true
		default:
			if show = append(show, inner...); w.oneIn(5) {
				field.Mask = rapid.SampledFrom(model.Masks).Draw(w.T, "mask")
			}
		}
	}
	return m, show
}

func (w *world) field(depth int, path string) (field *model.Field, show []string) {
	types := []model.Type{model.String, model.String, model.Integer, model.JSON, model.Object, model.List, model.Map}
	if depth == 0 {
		types = types[:4]
	}
	field, show = &model.Field{Type: rapid.SampledFrom(types).Draw(w.T, "type")}, []string{path}
	switch field.Type {
	case model.Object:
		field.Model, show = w.model(depth-1, path+".")
	case model.List, model.Map:
		field.Items, show = w.field(depth-1, path)
	}
	return field, show
}

func (w *world) text() string {
	piece := rapid.StringOfN(rapid.RuneFrom([]rune("ab \"\\\n\x01é世😀<&|")), 0, 8, -1).Draw(w.T, "text")
	return strings.Repeat(piece, rapid.SampledFrom([]int{1, 1, 1, 1, 30, 400}).Draw(w.T, "repeat"))
}

func (w *world) record(m *model.Model) (raw, want model.Record) {
	raw, want = model.Record{"undeclared": secret}, model.Record{}
	for _, field := range m.Fields {
		switch {
		case field.Hidden || w.unshown[field]:
			raw[field.Name] = secret
		case field.Mask != "":
			raw[field.Name] = rapid.SampledFrom([]any{secret, []any{secret}, model.Record{secret: secret}}).Draw(w.T, "masked")
			want[field.Name] = model.Masked
		case !w.oneIn(10):
			raw[field.Name], want[field.Name] = w.value(field)
		}
	}
	return raw, want
}

func (w *world) value(field *model.Field) (raw, want any) {
	switch field.Type {
	case model.Object:
		if w.oneIn(10) {
			return secret, nil // not the declared shape
		}
		return w.record(field.Model)
	case model.List:
		raws, wants := []any{}, []any{}
		for range rapid.IntRange(0, 5).Draw(w.T, "items") {
			raw, want := w.value(field.Items)
			raws, wants = append(raws, raw), append(wants, want)
		}
		return raws, wants
	case model.Map:
		raws, wants := model.Record{}, model.Record{}
		for range rapid.IntRange(0, 4).Draw(w.T, "keys") {
			key := w.text()
			raws[key], wants[key] = w.value(field.Items)
		}
		return raws, wants
	case model.JSON:
		many := make([]any, rapid.SampledFrom([]int{0, 3, 300}).Draw(w.T, "many"))
		for i := range many {
			many[i] = json.Number(fmt.Sprint(i))
		}
		free := model.Record{w.text(): many, "text": w.text()}
		return free, free
	}
	if w.oneIn(10) {
		return model.Record{"nested": secret}, nil // not the declared shape
	}
	if field.Type == model.String {
		text := w.text()
		return text, text
	}
	n := rapid.Int64().Draw(w.T, "integer")
	if n >= 1<<53 || n <= -(1<<53) {
		return n, fmt.Sprint(n)
	}
	return n, json.Number(fmt.Sprint(n))
}

// scenario is a random tool that has been called and followed to the end.
type scenario struct {
	server     *lotsetest.Server
	budget     int
	want, got  any
	answers    []lotsetest.Result
	handlerRan *int
	verb       lotse.Verb
}

func drawScenario(t *rapid.T) scenario {
	w := &world{T: t, unshown: map[*model.Field]bool{}}
	m, show := w.model(3, "")
	spec := present.Spec{Model: m, Show: show, Limit: rapid.IntRange(1, 8).Draw(t, "limit")}
	if w.oneIn(2) {
		// The worst that a careless author can do: repeat all that the callbacks are given.
		spec.Charts = []present.Chart{{Kind: present.Table}}
		spec.Next = append(spec.Next, func(item model.Record) []present.Action {
			return []present.Action{{Tool: "tool", Why: fmt.Sprint(item)}}
		})
		spec.Draw = append(spec.Draw, func(items []model.Record) present.Block {
			return present.Block{Type: "markdown", Source: fmt.Sprint(items)}
		})
	}
	s := scenario{
		budget: rapid.SampledFrom([]int{1024, 1100, 1500, 2048, 5000, 16384}).Draw(t, "budget"), handlerRan: new(0),
		verb: rapid.SampledFrom([]lotse.Verb{lotse.VerbQuery, lotse.VerbAction}).Draw(t, "verb"),
	}
	tool := lotse.Tool{Verb: s.verb, Returns: present.New(spec), List: w.oneIn(2)}
	var raw any
	if tool.List {
		raw, s.want = w.value(&model.Field{Type: model.List, Items: &model.Field{Type: model.Object, Model: m}})
	} else {
		raw, s.want = w.record(m)
	}
	tool.Handler = counted(s.handlerRan, returning(raw))
	exposure := rapid.SampledFrom([]lotse.Exposure{lotse.Direct, lotse.Search}).Draw(t, "exposure")
	s.server = lotsetest.New(t, appOf(tool), lotse.Config{MaxResultBytes: s.budget, Exposure: exposure})
	s.got, s.answers = s.server.Whole(s.server.OK("tool", nil))
	return s
}

func TestNothingUndeclaredLeaves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		wire := []string{s.server.Audit(), s.server.Log(), s.server.Call("tool", nil).Text}
		for _, answer := range s.answers {
			wire = append(wire, answer.Text)
			for _, cut := range answer.Cuts {
				if !strings.HasPrefix(cut.Path, "data") { // hints and charts that were cut
					rest, _ := s.server.Whole(s.server.Follow(cut.Next))
					wire = append(wire, fmt.Sprint(rest))
				}
			}
		}
		for _, text := range wire {
			if strings.Contains(text, secret) {
				t.Fatalf("the marker left in:\n%s", text)
			}
		}
	})
}

func TestFollowingNextYieldsTheWholeValueWithinTheBudget(t *testing.T) {
	cuts, pages := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		if !reflect.DeepEqual(s.got, s.want) {
			t.Fatalf("reassembled\n%v\nwant\n%v", s.got, s.want)
		}
		if s.verb.Writes() && *s.handlerRan != 1 {
			t.Fatalf("the write ran %d times", *s.handlerRan)
		}
		for _, answer := range s.answers {
			if len(answer.Text) > s.budget {
				t.Fatalf("%d bytes exceed the budget of %d:\n%s", len(answer.Text), s.budget, answer.Text)
			}
			if _, isList := answer.Data.([]any); isList && (answer.Page == nil || answer.Page.Shown != len(answer.Items())) {
				t.Fatalf("the page does not count the list:\n%s", answer.Text)
			}
			if cuts += len(answer.Cuts); answer.Page != nil && answer.Page.HasMore {
				pages++
			}
		}
	})
	if cuts < 100 || pages < 100 {
		t.Errorf("only %d cuts and %d pages were drawn, too few to show anything", cuts, pages)
	}
}
