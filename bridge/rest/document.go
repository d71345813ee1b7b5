package rest

import (
	"bytes"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lotse-mcp/lotse/model"
)

// document gives the body as text if it is text, and as a file if not.
func (r *response) document() model.Record {
	media, params, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	if media == "" || media == "application/octet-stream" {
		media, _, _ = mime.ParseMediaType(http.DetectContentType(r.body))
	}
	if isTextual(media) {
		charset, err := htmlindex.Get(params["charset"])
		if err != nil || charset == unicode.UTF8 {
			charset = encoding.Nop // bytes that are not UTF-8 stay as they are, and go out as a file
		}
		decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), r.body)
		if err == nil && utf8.Valid(decoded) && !bytes.Contains(decoded, []byte{0}) {
			return model.Record{"text": string(decoded)}
		}
	}
	_, disposition, _ := mime.ParseMediaType(r.header.Get("Content-Disposition"))
	return model.Record{"file": model.File{MediaType: media, Name: disposition["filename"], Data: r.body}}
}

func isTextual(media string) bool {
	for _, family := range []string{"image/", "audio/", "video/", "font/"} {
		if strings.HasPrefix(media, family) {
			return strings.HasSuffix(media, "+xml")
		}
	}
	return media != "application/pdf" // whatever else is valid UTF-8 reads best as text
}
