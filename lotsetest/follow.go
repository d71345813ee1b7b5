package lotsetest

import (
	"encoding/json"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

// Follow makes a ready call, which must succeed.
func (s *Server) Follow(action Action) Result {
	s.t.Helper()
	return s.OK(action.Tool, action.Arguments)
}

// Whole follows every page and every cut of an answer's data to the end. It
// returns the data put together again, and each answer on the way, the first included.
func (s *Server) Whole(first Result) (data any, answers []Result) {
	s.t.Helper()
	for result := first; ; result = s.Follow(*result.Page.Next) {
		answers = append(answers, result)
		part := model.Clone(result.Data)
		for _, cut := range result.Cuts {
			if path, isData := strings.CutPrefix(cut.Path, "data"); isData {
				rest, more := s.Whole(s.Follow(cut.Next))
				part, answers = extend(part, path, rest), append(answers, more...)
			}
		}
		if data = join(data, part); result.Page == nil || !result.Page.HasMore {
			return data, answers
		}
	}
}

var pathStep = regexp.MustCompile(`^(?:\.(\w+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\])`)

// extend joins rest onto the value at a cut's path.
func extend(value any, path string, rest any) any {
	step := pathStep.FindStringSubmatch(path)
	if step == nil {
		return join(value, rest)
	}
	path = path[len(step[0]):]
	switch value := value.(type) {
	case []any:
		i, _ := strconv.Atoi(step[2])
		value[i] = extend(value[i], path, rest)
	case model.Record:
		key := step[1]
		if key == "" {
			_ = json.Unmarshal([]byte(step[3]), &key) // the pattern matched a JSON string
		}
		value[key] = extend(value[key], path, rest)
	}
	return value
}

func join(head, rest any) any {
	switch head := head.(type) {
	case string:
		tail, _ := rest.(string)
		return head + tail
	case []any:
		tail, _ := rest.([]any)
		return append(head, tail...)
	case model.Record:
		if text, ok := rest.(string); ok { // fields whose names are too long to show come as JSON text
			rest, _ = model.Parse([]byte(text))
		}
		tail, _ := rest.(model.Record)
		maps.Copy(head, tail)
		return head
	}
	return rest
}
