package sqldb

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// JSON is an argument that is bound as JSON text whatever it holds. Lists and
// records are so bound by themselves: read a list with json_each(:name).
type JSON struct{ Value any }

// query is SQL for one engine, with the values of its placeholders.
type query struct {
	engine engine
	text   string
	values []any
}

// bind gives each parameter its argument. One that args lacks is NULL.
func (tx *Tx) bind(st *Statement, args model.Args) (query, error) {
	q := query{engine: tx.engine, text: st.pieces[0]}
	for i, name := range st.slots {
		value, err := bindable(name, args[name])
		if err != nil {
			return query{}, err
		}
		q = q.value(value).then(st.pieces[i+1])
	}
	return q, nil
}

func (q query) then(text string) query {
	q.text += text
	return q
}

func (q query) value(value any) query {
	q.values = append(slices.Clip(q.values), value)
	return q.then(q.engine.placeholder(len(q.values)))
}

// selecting makes the query the source of another.
func (q query) selecting(what string) query {
	q.text = "SELECT " + what + " FROM (" + q.text + ") AS lotse_source"
	return q
}

// within adds a LIMIT to a query of st, keeping one that st has.
func (q query) within(st *Statement, limit int) query {
	if st.limited || st.verb != "SELECT" {
		q = q.selecting("*")
	}
	return q.then(" LIMIT ").value(int64(limit))
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func bindable(name string, value any) (any, error) {
	switch value := value.(type) {
	case json.Number:
		return bindableNumber(name, value)
	case JSON:
		return jsonText(value.Value)
	case []any, []string, model.Record:
		return jsonText(value)
	}
	return value, nil
}

// bindableNumber refuses an integer that only a float could hold, which would match its neighbours too.
func bindableNumber(name string, number json.Number) (any, error) {
	if n, err := number.Int64(); err == nil {
		return n, nil
	}
	if n, err := number.Float64(); err == nil && strings.ContainsAny(string(number), ".eE") {
		return n, nil
	}
	return nil, fault.New(fault.CodeInvalidArguments, "%s is too large for the database to hold exactly.", name)
}

func jsonText(value any) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("binding JSON: %w", err)
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}
