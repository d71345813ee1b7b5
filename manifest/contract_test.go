package manifest

import (
	"cmp"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
)

// eachLeaf sets one value at a time within v, and calls visit while it is set.
func eachLeaf(v reflect.Value, keys []string, visit func(keys []string)) {
	defer v.SetZero()
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		eachLeaf(v.Elem(), keys, visit)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		item := v.Index(0)
		if isMap(v.Type()) {
			item = item.Field(1)
		}
		eachLeaf(item, keys, visit)
	case v.Kind() == reflect.Struct:
		for _, m := range layoutOf(v.Type()) {
			if len(keys) > 0 || v.Type() != reflect.TypeFor[Tool]() || !slices.Contains(knownToRegistry, m.key) {
				eachLeaf(v.FieldByIndex(m.Index), append(keys, m.key), visit)
			}
		}
	default:
		visit(keys)
		switch v.Kind() {
		case reflect.String:
			v.SetString("x")
		case reflect.Bool:
			v.SetBool(true)
		default:
			v.SetInt(1)
		}
		visit(keys)
	}
}

func TestEveryKeyOfABackendIsAFact(t *testing.T) {
	unused := slices.Concat(slices.Collect(maps.Keys(roles)), numbered)
	for _, declared := range []any{&Source{}, &Table{}, &Tool{}} {
		var unset []lotse.Fact
		isSet := true
		eachLeaf(reflect.ValueOf(declared).Elem(), nil, func(keys []string) {
			path := strings.Join(keys, ".")
			unused = slices.DeleteFunc(unused, func(key string) bool { return strings.HasPrefix(path+".", key+".") })
			if isSet = !isSet; !isSet {
				unset = factsOf(declared)
			} else if slices.Equal(unset, factsOf(declared)) {
				t.Errorf("%T: %s does not reach the lock", declared, path)
			}
		})
	}
	if len(unused) > 0 {
		t.Errorf("these are no keys: %v", unused)
	}
}

func TestAContractHoldsNoSecret(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"rest", "https://api.example.com:8443/@scope/${V}?format=json", ""},
		{"rest", "https://${HOST:-example.com}:${PORT}/@scope", ""},
		{"rest", "https://me:hunter2@example.com/v1", "https://[removed]:[removed]@example.com/v1"},
		{"rest", "https://me:hun/ter2@example.com/v1", "https://[removed]:[removed]@example.com/v1"},
		{"rest", "${URL:-https://hunter2@example.com}", "${URL:-https://[removed]@example.com}"},
		{"rest", "https://example.com?api_key=hunter2&v=2", "https://example.com?api_key=[removed]&v=2"},
		{"rest", "https://example.com/${BOT_TOKEN:-hunter2}", "https://example.com/${BOT_TOKEN:-[removed]}"},
		{"postgres", "postgres://app:${PW:-hunter2}@db/shop", "postgres://[removed]:${PW:-[removed]}@db/shop"},
		{"postgres", "host=db user=app sslpassword='hunter 2' dbname=shop", "host=db user=[removed] sslpassword=[removed] dbname=shop"},
		{"mysql", "app:${PW}@tcp(db:3306)/shop", "[removed]:${PW}@tcp(db:3306)/shop"},
		{"bearer", "hunter${REST:-2}", "[removed]${REST:-[removed]}"},
		{"headers.Authorization", "Bearer ${TOKEN}", ""},
		{"headers.X-Api-Key", "${KEY:-hunter2}", "${KEY:-[removed]}"},
		{"headers.Accept", "text/plain; q=1", ""},
		{"bind.access_token", "hunter2", "[removed]"},
		{"sqlite", "$${NO_VARIABLE}/${DIR:-}/a.db", ""},
	} {
		if got := withoutSecrets(c.key, c.value); got != cmp.Or(c.want, c.value) {
			t.Errorf("%s: %s gives %s", c.key, c.value, got)
		}
	}
}

func TestAContractIsTheSameOnline(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	err := os.WriteFile(path, []byte(`
version: 1
name: shop
sources:
  api: {rest: "${URL:-${FALLBACK}}", bearer: "${TOKEN}", bind: {shop: "${SHOP}"}}
tools:
  close: {verb: action, description: Close., params: {shop: string}, rest: "POST /{shop}/close"}
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	contract := func(options Options) lotse.Contract {
		app, err := Load(path, options)
		if err != nil {
			t.Fatal(err)
		}
		registry, err := app.Freeze(lotse.Config{Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		defer registry.Close(t.Context())
		return registry.Contract()
	}
	offline := contract(Options{Offline: true})
	online := contract(Options{LookupEnv: func(string) (string, bool) { return "http://127.0.0.1", true }})
	if !reflect.DeepEqual(offline, online) {
		t.Errorf("offline %+v\nonline %+v", offline, online)
	}
	want := []lotse.Variable{{Name: "URL", Optional: true}, {Name: "FALLBACK", Optional: true}, {Name: "TOKEN"}, {Name: "SHOP"}}
	if got := offline.Sources[0].Variables; !slices.Equal(got, want) {
		t.Errorf("variables %v", got)
	}
}
