package model

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// maxSafeInteger is the largest integer that a JavaScript client reads without rounding.
const maxSafeInteger = 1<<53 - 1

// numberSyntax is JSON's, with the exponent bounded so that no input is costly to expand.
var numberSyntax = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?$`)

const longestNumber = 400

// IsNumber reports whether text is a JSON number of ordinary size.
func IsNumber(text string) bool {
	return len(text) <= longestNumber && numberSyntax.MatchString(text)
}

func parseNumber(text string) (*big.Rat, bool) {
	if !IsNumber(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// AppendInt appends an integer as JSON: as a string if a client would round it.
func AppendInt(dst []byte, n int64) []byte {
	if -maxSafeInteger <= n && n <= maxSafeInteger {
		return strconv.AppendInt(dst, n, 10)
	}
	return append(strconv.AppendInt(append(dst, '"'), n, 10), '"')
}

// AppendNumber appends a decimal number as JSON: as a string if a client would
// round it, or if it is no number at all.
func AppendNumber(dst []byte, text string) []byte {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return AppendInt(dst, n)
	}
	if survivesFloat(text) {
		return append(dst, text...)
	}
	return AppendString(dst, text)
}

// survivesFloat reports whether a float64 reader that writes the number again keeps its value.
func survivesFloat(text string) bool {
	const longestFloat, exactDigits = 32, 15
	if len(text) > longestFloat || !IsNumber(text) || !strings.ContainsAny(text, ".eE") {
		return false
	}
	if len(text) <= exactDigits && !strings.ContainsAny(text, "eE") {
		return true
	}
	float, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return false
	}
	exact, _ := parseNumber(text)
	again, _ := parseNumber(strconv.FormatFloat(float, 'e', -1, 64))
	return exact.Cmp(again) == 0
}
