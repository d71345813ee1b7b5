package present

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"

	"github.com/lotse-mcp/lotse/model"
)

// MaxFileBytes is the most bytes of images and other files in one answer.
const MaxFileBytes = 3 << 20

// file writes a description of a file and sets the bytes aside for a block of their own.
func (p *projector) file(n *node, v reflect.Value) {
	file, ok := reflect.TypeAssert[model.File](v)
	if isBytes(v) {
		file, ok = model.File{Data: v.Bytes()}, true
	}
	if !ok {
		p.withhold(n)
		return
	}
	if file.Data == nil {
		p.null()
		return
	}
	file.MediaType = cmp.Or(file.MediaType, n.field.Format, "application/octet-stream")
	p.out = appendFile(p.out, file)
	if len(file.Data) > MaxFileBytes {
		p.note(nil, fmt.Sprintf("not attached, because a file may have at most %d bytes.", MaxFileBytes))
		return
	}
	p.files = append(p.files, file)
}

func appendFile(dst []byte, file model.File) []byte {
	dst = append(dst, '{')
	if file.Name != "" {
		dst = append(model.AppendString(append(dst, `"name":`...), file.Name), ',')
	}
	dst = model.AppendString(append(dst, `"type":`...), file.MediaType)
	dst = strconv.AppendInt(append(dst, `,"bytes":`...), int64(len(file.Data)), 10)
	return append(dst, '}')
}

// filesThatFit returns how many of the first files one answer can carry.
func filesThatFit(files []model.File) int {
	size := 0
	for i, file := range files {
		if size += len(file.Data); size > MaxFileBytes {
			return i
		}
	}
	return len(files)
}
