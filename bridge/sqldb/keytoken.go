package sqldb

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// maxKeyBytes is the longest value that a token holds. A longer one would
// crowd the rows out of an answer, so the token holds its digest.
const maxKeyBytes = 256

// digest stands for such a value until it is restored.
type digest struct{}

// encodeKey keeps each value's type, since 1 and '1' sort apart.
func encodeKey(values []any) string {
	var token strings.Builder
	for _, value := range values {
		kind, text := 'n', ""
		switch value := value.(type) {
		case int64:
			kind, text = 'i', strconv.FormatInt(value, 10)
		case float64:
			kind, text = 'f', strconv.FormatFloat(value, 'g', -1, 64)
		case json.Number:
			kind, text = 'x', string(value)
		case json.RawMessage:
			kind, text = 's', string(value)
		case string:
			kind, text = 's', value
		case []byte:
			kind, text = 'b', string(value)
		}
		if len(text) > maxKeyBytes {
			sum := sha256.Sum256(append([]byte{byte(kind)}, text...))
			kind, text = 'd', string(sum[:16])
		}
		fmt.Fprintf(&token, "%c%d:%s", kind, len(text), text)
	}
	return token.String()
}

func decodeKey(token string) (values []any, ok bool) {
	for token != "" {
		digits, rest, _ := strings.Cut(token[1:], ":")
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > len(rest) {
			return nil, false
		}
		var value any
		switch text := rest[:length]; token[0] {
		case 'i':
			value, err = strconv.ParseInt(text, 10, 64)
		case 'f':
			value, err = strconv.ParseFloat(text, 64)
		case 'x':
			value = json.Number(text)
		case 's':
			value = text
		case 'b':
			value = []byte(text)
		case 'd':
			value = digest{}
		}
		if err != nil {
			return nil, false
		}
		values, token = append(values, value), rest[length:]
	}
	return values, true
}
