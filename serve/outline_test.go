package serve

import (
	"bytes"
	"testing"
)

// FuzzOutline holds the outline to the decoder, however the message is split, and each refusal to valid JSON.
func FuzzOutline(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","method":"a","params":{"id":1,"s":"}\\\"{"},"id" : "x, y"}`), uint(45))
	f.Add([]byte(`{"id":-1.5e3,"jsonrpc":"2.0","method":"a"}`), uint(3))
	f.Add([]byte(`{"id":"\ud83d","params":[[`), uint(0))
	f.Fuzz(func(t *testing.T, data []byte, split uint) {
		var shape outline
		at := min(split, uint(len(data)))
		shape.scan(data[:at])
		shape.scan(data[at:])

		m, refusal := parseMessage(data, &shape)
		if refusal != nil {
			answer := encodeError(shape.id(), refusal)
			if m, again := parseMessage(answer, &outline{}); again != nil || m.Error == nil || bytes.Count(answer, []byte("\n")) != 1 {
				t.Fatalf("malformed refusal %q", answer)
			}
		} else if keyMayBeEscaped := bytes.Contains(data, []byte(`\u00`)); m.isCall() && !keyMayBeEscaped && !bytes.Equal(shape.id(), m.ID) {
			t.Fatalf("the outline found the ID %s, the decoder %s", shape.id(), m.ID)
		}
	})
}
