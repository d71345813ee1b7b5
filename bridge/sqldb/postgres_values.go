package sqldb

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// postgresType turns the text of a value into its canonical form.
type postgresType struct {
	decode func(text string) any
	array  bool
}

var postgresDecoders = map[uint32]func(string) any{
	pgtype.TextOID: asText, pgtype.VarcharOID: asText, pgtype.BPCharOID: asText, pgtype.NameOID: asText,
	pgtype.UUIDOID: asText, pgtype.DateOID: asText, pgtype.TimeOID: asText,
	pgtype.Int2OID: asInteger, pgtype.Int4OID: asInteger, pgtype.Int8OID: asInteger, pgtype.OIDOID: asInteger,
	pgtype.Float4OID: asFloat, pgtype.Float8OID: asFloat,
	pgtype.JSONOID: asJSON, pgtype.JSONBOID: asJSON,
	pgtype.TimestampOID: asTimestamp, pgtype.TimestamptzOID: asTimestamp,
	pgtype.BoolOID: func(text string) any { return text == "t" },
	pgtype.NumericOID: func(text string) any {
		if text == "NaN" || strings.HasSuffix(text, "Infinity") {
			return text
		}
		return decimal(text)
	},
	pgtype.ByteaOID: func(text string) any {
		if bytes, err := hex.DecodeString(strings.TrimPrefix(text, `\x`)); err == nil {
			return bytes
		}
		return text
	},
}

func asText(text string) any { return text }

func asJSON(text string) any { return json.RawMessage(text) }

func asInteger(text string) any {
	n, _ := strconv.ParseInt(text, 10, 64) // the types all fit
	return n
}

func asFloat(text string) any {
	if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
		return n
	}
	return text
}

// asTimestamp only respells the text, so that infinity and years BC pass through.
func asTimestamp(text string) any {
	text, era := strings.CutSuffix(text, " BC")
	if rest, utc := strings.CutSuffix(text, "+00"); utc {
		text = rest + "Z"
	}
	if text = strings.Replace(text, " ", "T", 1); era {
		text += " BC"
	}
	return text
}

func (t postgresType) arrayOf(delimiter byte) postgresType {
	return postgresType{array: true, decode: func(text string) any {
		// Bounds, as in [0:1]={a,b}, are dropped.
		items, _ := t.items(text[strings.IndexByte(text, '{'):], delimiter)
		return items
	}}
}

// items reads an array, as the server writes it, from the start of text.
func (t postgresType) items(text string, delimiter byte) (items []any, rest string) {
	items, rest = []any{}, text[1:]
	for rest[0] != '}' {
		var item any
		switch rest[0] {
		case '{':
			item, rest = t.items(rest, delimiter)
		case '"':
			var plain strings.Builder
			at := 1
			for ; rest[at] != '"'; at++ {
				if rest[at] == '\\' {
					at++
				}
				plain.WriteByte(rest[at])
			}
			item, rest = t.decode(plain.String()), rest[at+1:]
		default:
			end := strings.IndexAny(rest, string(delimiter)+"}")
			if rest[:end] != "NULL" {
				item = t.decode(rest[:end])
			}
			rest = rest[end:]
		}
		items, rest = append(items, item), strings.TrimPrefix(rest, string(delimiter))
	}
	return items, rest[1:]
}

// postgresText writes a value other than nil as the server reads it.
func postgresText(value any) (string, error) {
	switch value := value.(type) {
	case string:
		return value, nil
	case bool, int, int64, json.Number:
		return fmt.Sprint(value), nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil // an integer type takes no exponent
	case []byte:
		return `\x` + hex.EncodeToString(value), nil
	case Instant:
		return value.in(time.RFC3339Nano), nil
	case Array:
		return arrayText(value.Items)
	}
	flat, err := flatten(value)
	text, ok := flat.(string)
	if err == nil && !ok {
		err = fmt.Errorf("a %T cannot be bound", value)
	}
	return text, err
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func arrayText(items []any) (text string, err error) {
	parts := make([]string, len(items))
	for i, item := range items {
		switch item := item.(type) {
		case nil:
			parts[i] = "NULL"
		case []any:
			parts[i], err = arrayText(item)
		case Array:
			parts[i], err = arrayText(item.Items)
		default:
			text, err = postgresText(item)
			parts[i] = `"` + arrayEscapes.Replace(text) + `"`
		}
		if err != nil {
			return "", err
		}
	}
	return "{" + strings.Join(parts, ",") + "}", nil
}
