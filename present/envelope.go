package present

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/lotse-mcp/lotse/model"
)

// envelope is all of an answer but its data, for some number of shown items.
type envelope struct {
	shown int
	page  []byte
	cuts  [][]byte
	parts []part // dry_run, rules, actions, cache, invalidates and ui
	files []model.File
	blobs []*blob // that its cursors point into
}

type part struct {
	key  string
	text []byte
}

func (d *draft) envelope(shown int) (*envelope, error) {
	e := &envelope{shown: shown}
	var err error
	if d.listing != nil {
		if e.page, err = d.page(shown); err != nil {
			return nil, err
		}
	}
	rules := d.rules(shown)
	var actions [][]byte
	for _, it := range d.items[:shown] {
		for _, action := range it.actions {
			if !slices.ContainsFunc(actions, func(known []byte) bool { return bytes.Equal(known, action) }) {
				actions = append(actions, action)
			}
		}
	}
	if len(actions) > maxActions {
		rules = append(rules, fmt.Sprintf("actions: The first %d of %d. Other items in the same state take the same calls.", maxActions, len(actions)))
		actions = actions[:maxActions]
	}
	if d.DryRun {
		e.add("dry_run", []byte("true"))
		rules = slices.Insert(rules, 0, "Dry run: nothing was changed. This is what the call would do without dry_run.")
	}
	e.add("rules", stringArray(rules))
	e.add("actions", array(actions))
	if d.Cache != "" {
		e.add("cache", model.AppendString(nil, d.Cache))
	}
	e.add("invalidates", stringArray(d.Invalidates))
	e.add("ui", d.blocks(shown))
	return e, d.attach(e)
}

func (e *envelope) add(key string, text []byte) {
	if text != nil {
		e.parts = append(e.parts, part{key, text})
	}
}

// attach hands the envelope the files of its items, and shelves those past the cap.
func (d *draft) attach(e *envelope) error {
	files := d.files
	if e.shown > 0 && d.shelvedList == nil {
		files = files[:d.items[e.shown-1].files]
	}
	fitting := filesThatFit(files)
	if e.files = files[:fitting]; fitting == len(files) {
		return nil
	}
	text, err := json.Marshal(files[fitting:])
	if err != nil {
		return err
	}
	rest := newBlob(text, nil)
	next, err := d.Shelf.Link(position{blob: rest.id, to: len(text), kind: filesRest}.encode())
	if err != nil {
		return err
	}
	e.blobs = append(e.blobs, rest)
	return e.addCut("files", fitting, len(files), "files", next)
}

// gatherHints runs the presenter's callbacks on what the agent could have seen of an item.
func (d *draft) gatherHints(it *item, v reflect.Value) error {
	spec := &d.presenter.spec
	if len(spec.Suggestions)+len(spec.Next)+len(spec.Charts)+len(spec.Draw) == 0 {
		return nil
	}
	projected := d.out[it.start:it.end]
	if d.picked != d.whole {
		var again projector
		if again.item(d.whole, v); again.err != nil {
			return again.err
		}
		projected = again.out
	}
	parsed, err := model.Parse(projected)
	if err != nil {
		return errTooLarge.WithCause(err)
	}
	if it.record, _ = parsed.(model.Record); it.record == nil {
		return nil
	}
	for _, action := range d.presenter.actionsFor(it.record) {
		offered, ok := action, true
		if d.Offer != nil {
			offered, ok = d.Offer(action)
		}
		if !ok {
			continue
		}
		text, err := appendAction(nil, Action{Tool: offered.Tool, Arguments: offered.Arguments})
		if err != nil {
			return err
		}
		if !bytes.Contains(text, []byte(model.Masked)) {
			text, _ = appendAction(text[:0], offered)
			it.actions = append(it.actions, text)
		}
	}
	return nil
}

func (d *draft) blocks(shown int) []byte {
	var records []model.Record
	for _, it := range d.items[:shown] {
		if it.record != nil {
			records = append(records, it.record)
		}
	}
	if records == nil {
		return nil
	}
	partial := d.listing != nil && (shown < d.count || d.listing.More || d.listing.Continued)
	var texts [][]byte
	add := func(block Block) {
		if block.Source != "" {
			text := model.AppendString([]byte(`{"type":`), block.Type)
			texts = append(texts, append(model.AppendString(append(text, `,"source":`...), block.Source), '}'))
		}
	}
	for _, chart := range d.presenter.spec.Charts {
		add(chart.draw(records, d.picked.names(), partial))
	}
	for _, draw := range d.presenter.spec.Draw {
		add(draw(records))
	}
	return array(texts)
}

// size returns the length of the answer whose opening and data take dataSize bytes.
func (e *envelope) size(dataSize int) int {
	size := dataSize + len("}")
	e.each(func(key string, text []byte) { size += len(`,"":`) + len(key) + len(text) })
	return size
}

func (e *envelope) appendTo(data []byte) []byte {
	e.each(func(key string, text []byte) {
		data = append(append(append(append(data, `,"`...), key...), `":`...), text...)
	})
	return append(data, '}')
}

func (e *envelope) each(visit func(key string, text []byte)) {
	if e.page != nil {
		visit("page", e.page)
	}
	if e.cuts != nil {
		visit("cut", array(e.cuts))
	}
	for _, p := range e.parts {
		visit(p.key, p.text)
	}
}

// array returns nil for no items, so that an empty part is left out.
func array(items [][]byte) []byte {
	if len(items) == 0 {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

func stringArray(lines []string) []byte {
	items := make([][]byte, len(lines))
	for i, line := range lines {
		items[i] = model.AppendString(nil, line)
	}
	return array(items)
}
