package model

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
)

// plain turns a Go value into one of the types that [Parse] yields. The items
// of a slice or map stay as they are.
func plain(value any) (any, error) {
	switch value.(type) {
	case nil, string, bool, json.Number, []any, Record:
		return value, nil
	}
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, nil
	}
	if marshaler, ok := value.(encoding.TextMarshaler); ok {
		text, err := marshaler.MarshalText()
		return string(text), err
	}
	switch {
	case v.Kind() == reflect.Pointer:
		return plain(v.Elem().Interface())
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.Kind() == reflect.Bool:
		return v.Bool(), nil
	case v.CanInt():
		return json.Number(strconv.FormatInt(v.Int(), 10)), nil
	case v.CanUint():
		return json.Number(strconv.FormatUint(v.Uint(), 10)), nil
	case v.Kind() == reflect.Float32:
		text, err := json.Marshal(float32(v.Float()))
		return json.Number(text), err
	case v.CanFloat():
		text, err := json.Marshal(v.Float())
		return json.Number(text), err
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = v.Index(i).Interface()
		}
		return items, nil
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		record := make(Record, v.Len())
		for key, item := range v.Seq2() {
			record[key.String()] = item.Interface()
		}
		return record, nil
	}
	return nil, fmt.Errorf("a %T is no argument value", value)
}
