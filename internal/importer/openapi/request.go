package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/rest"
	"github.com/lotse-mcp/lotse/internal/sensitive"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

// requester declares the parameters of one tool, and how each is sent.
type requester struct {
	*generator
	op    *operation
	tool  *manifest.Tool
	taken []string // folded names of arguments
}

func (g *generator) addRequest(op *operation, tool *manifest.Tool) error {
	r := &requester{generator: g, op: op, tool: tool, taken: []string{"view", "repeat", model.ClearParam}}
	if op.reads() {
		r.taken = []string{"view", "fields"}
	}
	if paging := op.answer.paging; paging != nil {
		for _, p := range op.answer.consumed {
			r.taken = append(r.taken, spell.Fold(p.name))
		}
	}
	if op.answer.list && op.reads() {
		r.taken = append(r.taken, "limit", "cursor")
	}
	for _, p := range op.params {
		if r.offers(p) {
			r.addParameter(p)
		}
	}
	return r.addBody()
}

// offers reports whether the agent is to set a parameter.
func (r *requester) offers(p *parameter) bool {
	switch name := strings.ToLower(p.name); {
	case p.in == rest.InPath:
		return true
	case slices.Contains(r.op.answer.consumed, p), r.isCredential(p):
		return false
	case p.in == rest.InHeader:
		return name != "accept" && name != "content-type" && name != "content-length" && name != "authorization" && name != "host"
	case strings.Contains(r.op.path, "?"+p.name+"="), strings.Contains(r.op.path, "&"+p.name+"="):
		return false
	}
	return !r.expands(p.name) && (p.required || r.concealment(p.name) != sensitive.Credential)
}

// expands spots a parameter that swaps IDs for objects, which the models do not declare.
func (r *requester) expands(name string) bool {
	return name == "expand" && r.op.response != nil && r.usesExpansion()
}

func (d *description) usesExpansion() bool {
	for _, n := range d.root.get("components", "schemas").entries() {
		return n.get("x-expandableFields") != nil
	}
	return false
}

// concealment returns the class of the answer's field that a query's parameter is named like.
func (r *requester) concealment(name string) sensitive.Class {
	if e := r.op.answer.entity; e != nil && r.op.reads() && e.field(name) != nil {
		return e.field(name).class
	}
	return sensitive.Harmless
}

func (r *requester) addParameter(p *parameter) {
	s := p.schema
	if p.in == rest.InPath && s.kind == "" && !slices.ContainsFunc(s.variants, func(v *schema) bool { return !v.isScalar() }) {
		s = &schema{kind: stringKind, description: s.description} // in a path, every scalar is text
	} else if s.kind == "" && s.variants == nil {
		s = &schema{kind: stringKind}
	}
	f := r.input(s, p.description, false)
	if f.Type == model.String || f.Type == model.Integer {
		f.ID = cmp.Or(r.paramKinds[p], r.referredKind(p.name, s, r.usesExpansion()))
	}
	sent := manifest.RESTParam{Name: p.name, In: p.in}
	if !s.isScalar() || p.style == rest.StyleLabel || p.style == rest.StyleMatrix || p.style == rest.StyleJSON {
		sent.Style, sent.Explode = plainStyle(p.in, p.style, p.explode)
	}
	r.add(f, p.required, sent)
}

// plainStyle leaves out what is the default anyway, and what the location does not allow.
func plainStyle(in rest.Location, style rest.Style, explode *bool) (rest.Style, *bool) {
	usual := rest.StyleForm
	if in == rest.InPath || in == rest.InHeader {
		usual = rest.StyleSimple
	}
	if !in.Allows(style) {
		style = usual
	}
	if explode != nil && *explode == (style == rest.StyleForm) || style == rest.StyleDeep {
		explode = nil
	}
	if style == usual && in != rest.InBody {
		style = ""
	}
	return style, explode
}

var notInArgument = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// add gives a parameter a name that hosts accept and that no other has.
func (r *requester) add(f manifest.Field, required bool, sent manifest.RESTParam) (arg string) {
	const longest = 56
	arg = cmp.Or(strings.Trim(notInArgument.ReplaceAllString(sent.Name, "_"), "_"), "value")
	arg = arg[:min(len(arg), longest)]
	switch r.concealment(arg) {
	case sensitive.Personal:
		r.lookups[r.op.answer.entity.field(arg)] = true
	case sensitive.Credential: // the caller's own, which the path needs
		r.taken = append(r.taken, spell.Fold(arg))
	case sensitive.Harmless:
	}
	if slices.Contains(r.taken, spell.Fold(arg)) {
		arg = string(sent.In) + "_" + arg
	}
	for base, n := arg, 2; slices.Contains(r.taken, spell.Fold(arg)); n++ {
		arg = fmt.Sprintf("%s_%d", base, n)
	}
	r.taken = append(r.taken, spell.Fold(arg))
	if !required {
		f.Required = new(false)
	}
	r.tool.Params = append(r.tool.Params, manifest.Entry[manifest.Field]{Name: arg, Value: f})

	if sent.Name == arg || sent.In == rest.InPayload {
		sent.Name = ""
	}
	usual := (&rest.Route{Method: r.op.method, Path: r.op.path}).Param(cmp.Or(sent.Name, arg)).In
	if sent.In == usual {
		sent.In = ""
	}
	if sent != (manifest.RESTParam{}) {
		r.tool.REST.Send = append(r.tool.REST.Send, manifest.Entry[manifest.RESTParam]{Name: arg, Value: sent})
	}
	return arg
}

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
		f := r.input(inner, "", sent.File)
		if f.Type == model.String || f.Type == model.Integer {
			f.ID = r.referredKind(p.name, inner, r.usesExpansion())
		}
		f.Clearable = inner.nullable && r.op.updates()
		args[p.name] = r.add(f, slices.Contains(s.required, p.name), sent)
	}
	for _, set := range requiredSets(s) {
		renamed := make([]string, len(set))
		for i, name := range set {
			renamed[i] = args[name]
		}
		if !slices.Contains(renamed, "") {
			r.tool.REST.OneOf = append(r.tool.REST.OneOf, renamed)
		}
	}
	if sets := r.tool.REST.OneOf; sets != nil {
		r.tool.Description = sentences(r.tool.Description, "Give "+describeSets(sets)+".")
	}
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
