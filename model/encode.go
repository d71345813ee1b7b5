package model

import "encoding/json"

// Encode turns decoded arguments back into ones that keep to [Model.Schema]
// and decode to the same values. A ready call is written with it.
func (m *Model) Encode(args Args) Args {
	out := make(Args, len(args))
	for name, value := range args {
		if field := m.Field(name); field != nil {
			out[name] = field.encode(value)
		}
	}
	return out
}

func (f *Field) encode(value any) any {
	if text, ok := value.(string); ok && f.Format == FormatText {
		return text
	}
	if f.Type == JSON {
		text, _ := json.Marshal(value)
		return string(text)
	}
	switch value := value.(type) {
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = f.Items.encode(item)
		}
		return out
	case Record:
		if f.Type == Object {
			return Record(f.Model.Encode(value))
		}
		if f.Items.Type != JSON {
			out := make(Record, len(value))
			for key, item := range value {
				out[key] = f.Items.encode(item)
			}
			return out
		}
	}
	return value
}
