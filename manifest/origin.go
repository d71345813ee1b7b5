package manifest

import "strconv"

// Origin remembers where a declaration was read, for the places of mistakes.
type Origin struct {
	file string
	line int
	keys []keyLine // those that stand on another line
}

type keyLine struct {
	key  string
	line int
}

func (o *Origin) origin() *Origin { return o }

func (o *Origin) place() string { return placeAt(o.file, o.line) }

// placeOf returns the place of one of the declaration's keys.
func (o *Origin) placeOf(key string) string {
	for _, k := range o.keys {
		if k.key == key {
			return placeAt(o.file, k.line)
		}
	}
	return o.place()
}

func placeAt(file string, line int) string { return file + ":" + strconv.Itoa(line) }
