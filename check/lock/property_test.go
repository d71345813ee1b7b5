package lock_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/check/lock"
)

// notLocked are the parts of a contract that follow from others, or differ between checkouts.
var notLocked = []string{"Place", "InputSchema", "Path", "Depth", "Control"}

var awkward = []string{"a", " ", "\n", "\r", "\t", ":", ": ", `"`, `\`, "|", "#", ".", "é", "\u200b", "\U000e0041", "\ufe0f", "\xff", "\x1b[2J", "`", "<<<<<<<"}

func noise(random *rand.Rand) string {
	var b strings.Builder
	for range 1 + random.IntN(4) {
		b.WriteString(awkward[random.IntN(len(awkward))])
	}
	return b.String()
}

// fill sets all that a contract can hold, so that a new part of it is tested without a word here.
func fill(v reflect.Value, path string, random *rand.Rand, leaves map[string]reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, inner := range v.Fields() {
			isItem := strings.HasSuffix(path, ".Items") && slices.Contains([]string{"Name", "SameAs", "Required", "Items"}, field.Name)
			if !slices.Contains(notLocked, field.Name) && !isItem {
				fill(inner, path+"."+field.Name, random, leaves)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path, random, leaves)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		for i := range 2 {
			fill(v.Index(i), fmt.Sprint(path, "[", i, "]"), random, leaves)
		}
	default:
		leaves[path] = v
		if change(v, random); strings.HasSuffix(path, ".Nullable") {
			v.SetBool(false) // a nullable field is never required
		}
	}
}

func change(v reflect.Value, random *rand.Rand) {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(v.String() + noise(random))
	case v.Kind() == reflect.Bool:
		v.SetBool(!v.Bool())
	case v.CanInt():
		v.SetInt(v.Int() + 1 + random.Int64N(9))
	case v.CanUint():
		v.SetUint(v.Uint() + 1)
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(fmt.Sprint(random.Int())), reflect.ValueOf([]string{"x"}))
	default:
		v.Set(reflect.ValueOf(random.Int()))
	}
}

func TestAnyChangeOfAContractIsReported(t *testing.T) {
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		var contract lotse.Contract
		leaves := map[string]reflect.Value{}
		fill(reflect.ValueOf(&contract).Elem(), "", random, leaves)
		before := lock.Of(contract)
		for _, path := range slices.Sorted(maps.Keys(leaves)) {
			leaf := leaves[path]
			original := reflect.ValueOf(leaf.Interface())
			change(leaf, random)
			after := lock.Of(contract)
			leaf.Set(original)

			read := must(lock.Parse(after.Bytes()))(t)
			if !bytes.Equal(read.Bytes(), after.Bytes()) || len(lock.Diff(read, after)) > 0 {
				t.Fatalf("seed %d, %s: the file does not read back:\n%s", seed, path, brief(lock.Diff(read, after)))
			}
			report := &lock.Report{Changes: lock.Diff(before, read)}
			if !report.Fails(lock.Cosmetic) {
				t.Errorf("seed %d: a change of %s is not reported", seed, path)
			}
			if slices.ContainsFunc(report.Changes, func(c lock.Change) bool { return c.Widens && c.Class != lock.Risky && c.Class != lock.Breaking }) {
				t.Errorf("seed %d, %s: a widening is below risky", seed, path)
			}
			for _, text := range []string{string(after.Bytes()), report.Text(), report.Markdown(), report.JSON()} {
				if strings.ContainsAny(text, "\r\t\x1b\u200b\U000e0041\ufe0f") {
					t.Fatalf("seed %d, %s: an invisible character in %q", seed, path, text)
				}
			}
			if !json.Valid([]byte(report.JSON())) {
				t.Fatalf("seed %d, %s: %s", seed, path, report.JSON())
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("lotse-lock: 1\nconnector: a\ntool b\n  param c: object\n    param c.d: string\n    same_as: c\n  text:\n    | one\n    | \"two \"\n")
	f.Add("lotse-lock: 1\nserver: a\ntool b\n  inputSchema\n    required: [\"a\"]\n  annotations\n")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := lock.Parse([]byte(text))
		if err != nil {
			return
		}
		if changes := lock.Diff(first, must(lock.Parse(first.Bytes()))(t)); changes != nil {
			t.Error(brief(changes))
		}
		if empty := lock.Of(lotse.Contract{Name: "\x00" + text}); lock.Diff(first, empty) == nil || lock.Diff(empty, first) == nil {
			t.Error("no difference from an empty lock")
		}
	})
}
