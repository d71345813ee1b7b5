package rest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/model"
)

func (req *request) placeBody(placed map[Location][]argument) (err error) {
	fields, media := placed[InBody], cmp.Or(req.route.Body, JSON)
	var payload *argument
	if given := placed[InPayload]; given != nil {
		payload = &given[0]
		record, _ := payload.value.(model.Record)
		for _, name := range slices.Sorted(maps.Keys(record)) {
			fields = append(fields, argument{Param{Arg: name, Name: name, In: InBody}, record[name]})
		}
	}
	takesPayload := slices.ContainsFunc(req.route.Params, func(p Param) bool { return p.In == InPayload })
	if payload == nil && fields == nil && (req.route.Body == "" || takesPayload) {
		return nil
	}
	switch req.route.encoding() {
	case JSON:
		req.body = jsonBody(payload, fields)
	case Form:
		req.body = formBody(fields)
	case Multipart:
		req.body, media, err = multipartBody(fields)
	default:
		if payload != nil && payload.File {
			var file model.File
			file, err = payload.file(payload.value)
			req.body = file.Data
		} else if payload != nil {
			req.body = []byte(text(payload.value))
		}
	}
	req.header.Set("Content-Type", media)
	return err
}

func jsonBody(payload *argument, fields []argument) []byte {
	if payload != nil {
		return []byte(jsonText(payload.value))
	}
	record := make(model.Record, len(fields))
	for _, field := range fields {
		record[field.Name] = field.value
	}
	return []byte(jsonText(record))
}

func formBody(fields []argument) []byte {
	var pairs []pair
	for _, field := range fields {
		written := field.pairs(field.value, escapeURL)
		if written == nil {
			written = []pair{{escapeURL(field.Name), ""}} // an empty list is a value too
		}
		pairs = append(pairs, written...)
	}
	return []byte(joinPairs(pairs, "&"))
}

func multipartBody(fields []argument) (body []byte, media string, err error) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	part := func(name string, file model.File) {
		disposition := strings.TrimSuffix(multipart.FileContentDisposition(name, file.Name), `; filename=""`)
		header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
		if file.MediaType != "" {
			header.Set("Content-Type", file.MediaType)
		}
		w, _ := writer.CreatePart(header) // writing to a buffer cannot fail
		_, _ = w.Write(file.Data)
	}
	for _, field := range fields {
		switch {
		case field.File:
			values, isList := field.value.([]any)
			if !isList {
				values = []any{field.value}
			}
			for _, value := range values {
				file, err := field.file(value)
				if err != nil {
					return nil, "", err
				}
				part(field.Name, file)
			}
		case field.Style == StyleJSON || field.Style == "" && holdsObjects(field.value):
			part(field.Name, model.File{MediaType: JSON, Data: []byte(jsonText(field.value))})
		default:
			for _, p := range field.pairs(field.value, verbatim) {
				part(p.name, model.File{Data: []byte(p.value)})
			}
		}
	}
	err = writer.Close()
	return buffer.Bytes(), writer.FormDataContentType(), err
}

// file reads an upload as an agent gives it.
func (p Param) file(value any) (model.File, error) {
	given, _ := value.(model.Record)
	upload := model.Args(given)
	file := model.File{Name: cmp.Or(upload.String("name"), "file"), Data: []byte(upload.String("content"))}
	file.MediaType = cmp.Or(upload.String("type"), mime.TypeByExtension(path.Ext(file.Name)), "application/octet-stream")
	if !isHeaderText(file.MediaType + file.Name) {
		return file, refuse("The name and type in %s must not hold a line break or another control character.", p.Arg)
	}
	if upload.String("encoding") == "base64" {
		var err error
		if file.Data, err = base64.StdEncoding.DecodeString(upload.String("content")); err != nil {
			return file, refuse("The content in %s is not base64.", p.Arg)
		}
	}
	return file, nil
}
