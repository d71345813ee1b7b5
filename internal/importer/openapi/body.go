package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/rest"
	"github.com/lotse-mcp/lotse/internal/importer"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

var bodyNames = map[string]string{rest.JSON: "json", rest.Form: "form", rest.Multipart: "multipart", "*/*": "json"}

func (r *requester) addBody() error {
	body := r.op.body
	if body == nil {
		return nil
	}
	s, media := body.schema, essence(body.media)
	hasFields := rest.IsJSON(media) || bodyNames[media] != ""
	// Of alternatives of several kinds, objects make the plainest parameters.
	if objects := r.structured(s); hasFields && objects.properties != nil {
		s = objects
	}
	r.tool.REST.Body = cmp.Or(bodyNames[media], media)
	switch {
	case hasFields && s.properties != nil:
		r.addBodyFields(s, media)
	case hasFields && s.kind == objectKind && s.values == nil && (r.op.reads() || r.isClosed(s)):
		if r.op.reads() || r.op.method == http.MethodDelete && !body.required {
			r.tool.REST.Body = ""
		}
	case hasFields && !s.isFile():
		r.add(r.input(s, "", false), body.required, manifest.RESTParam{Name: "body", In: rest.InPayload})
	case s.kind == objectKind || s.kind == arrayKind:
		return fmt.Errorf("its body is %s, which Lotse cannot write", media)
	case s.isFile() || !strings.HasPrefix(media, "text/") && s.kind != stringKind:
		if hasFields || strings.Contains(media, "*") {
			r.tool.REST.Body = "application/octet-stream"
		}
		r.add(manifest.Field{Fields: upload.Fields[1:]}, true, manifest.RESTParam{Name: "body", In: rest.InPayload, File: true})
	default:
		r.add(r.input(&schema{kind: stringKind}, s.description, false), true, manifest.RESTParam{Name: "body", In: rest.InPayload})
	}
	return nil
}

// isClosed reports whether an object without properties is meant to be empty.
func (d *description) isClosed(s *schema) bool {
	return s.identity.str("additionalProperties") == "false" || s.identity.get("properties") != nil
}

func (r *requester) addBodyFields(s *schema, media string) {
	args := map[string]string{}
	for _, p := range s.properties {
		inner := r.of(p.node)
		if inner.readOnly || p.name == "" || r.expands(p.name) {
			continue
		}
		sent := manifest.RESTParam{Name: p.name, In: rest.InBody}
		if media == rest.Multipart {
			inner = r.asUpload(inner)
			sent.File = inner.isFile() || r.of(inner.items).isFile()
		}
		if (media == rest.Form || media == rest.Multipart) && !inner.isScalar() && !sent.File {
			sent.Style, sent.Explode = r.fieldStyle(r.op.body.encoding.get(p.name))
		}
		required := slices.Contains(s.required, p.name)
		if required && sent.Style == rest.StyleDeep { // brackets cannot spell an empty object
			inner = both(inner, &schema{needsAField: true, identity: inner.identity})
		}
		f := r.input(inner, "", sent.File)
		if f.Type == model.String || f.Type == model.Integer {
			f.ID = r.referredKind(p.name, inner, r.usesExpansion())
		}
		if f.Clearable = inner.nullable && (r.op.updates() || required) && !r.op.reads(); f.Clearable && required {
			f.Description = sentences(f.Description, "Give it, or name it in "+model.ClearParam+".")
		}
		args[p.name] = r.add(f, required, sent)
	}
	argument := func(field string) string { return args[field] }
	r.tool.REST.OneOf = requiredSets(s, argument)
	r.tool.Description = importer.Shorten(sentences(r.tool.Description, r.alternatives(s, argument)), maxDescription)
	if len(args) == 0 && (r.op.reads() || r.op.method == http.MethodDelete) {
		r.tool.REST.Body = ""
	}
}

// asUpload picks the file among a multipart field's alternatives.
func (d *description) asUpload(s *schema) *schema {
	if i := slices.IndexFunc(s.variants, (*schema).isFile); i >= 0 {
		return both(&schema{description: s.description}, s.variants[i])
	}
	return s
}

// fieldStyle reads an OpenAPI 3 encoding, or a Swagger 2.0 form parameter.
func (d *description) fieldStyle(encoding *node) (rest.Style, *bool) {
	switch {
	case encoding.get("in") != nil:
		p := d.readParameter(encoding)
		return plainStyle(rest.InBody, p.style, p.explode)
	case encoding.get("style") != nil || encoding.get("explode") != nil:
		var explode *bool
		if encoding.get("explode") != nil {
			explode = new(encoding.is("explode"))
		}
		return plainStyle(rest.InBody, rest.Style(encoding.str("style")), explode)
	case rest.IsJSON(essence(encoding.str("contentType"))):
		return rest.StyleJSON, nil
	}
	return "", nil
}

// updates reports whether null in the body clears a stored value.
func (op *operation) updates() bool {
	return op.method == http.MethodPatch || op.method == http.MethodPut || op.method == http.MethodPost && strings.HasSuffix(op.path, "}")
}
