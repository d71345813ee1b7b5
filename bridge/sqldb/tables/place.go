package tables

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/lotse-mcp/lotse/model"
)

// place is what a page's token holds.
type place struct {
	Passed int64    `json:"n"`
	Last   []scalar `json:"k,omitempty"`
}

// scalar is a value behind a letter for its type, since 1 and '1' sort apart. Null is empty.
type scalar string

// maxKeyBytes is the most that a token holds of a row. Past it, the next page is found by counting.
const maxKeyBytes = 200

func (order ordering) placeAfter(values []any, passed int64) string {
	at, size := place{Passed: passed}, 0
	for _, value := range values {
		s, ok := scalarOf(value)
		if size += len(s); !ok || size > maxKeyBytes {
			at.Last = nil
			break
		}
		at.Last = append(at.Last, s)
	}
	token, _ := json.Marshal(at) // it holds only text and a number
	return string(token)
}

func parsePlace(token string) (at place, err error) {
	if token != "" {
		err = json.Unmarshal([]byte(token), &at)
	}
	return at, err
}

func scalarOf(value any) (scalar, bool) {
	switch value := value.(type) {
	case nil:
		return "", true
	case int64:
		return scalar("i" + strconv.FormatInt(value, 10)), true
	case float64:
		return scalar("f" + strconv.FormatFloat(value, 'g', -1, 64)), true
	case json.Number:
		return scalar("d" + value), true
	case bool:
		return scalar("t" + strconv.FormatBool(value)), true
	case string:
		return scalar("s" + value), utf8.ValidString(value)
	case []byte:
		return scalar("b" + base64.StdEncoding.EncodeToString(value)), true
	}
	return "", false
}

func (s scalar) value() (value any) {
	if s == "" {
		return nil
	}
	switch text := string(s[1:]); s[0] {
	case 'i':
		value, _ = strconv.ParseInt(text, 10, 64)
	case 'f':
		value, _ = strconv.ParseFloat(text, 64)
	case 'd':
		if model.IsNumber(text) { // it goes into the statement's text
			value = json.Number(text)
		}
	case 't':
		value = text == "true"
	case 'b':
		value, _ = base64.StdEncoding.DecodeString(text)
	default:
		value = text
	}
	return value
}
