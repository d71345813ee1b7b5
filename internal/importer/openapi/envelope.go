package openapi

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// Names are folded, as by spell.Fold.
var (
	payloadNames = spell.Set("data result results response payload items value values")
	// Around a payload, these say nothing about it.
	envelopeNames = spell.Set(`ok success statuscode time took usage object kind url href self
		meta metadata responsemetadata links requestid traceid timestamp apiversion etag @odata.context`)
	// These may as well be about a thing that has a list, such as a health report with its checks.
	verdictNames = spell.Set("status code message msg error errors version total")
	// Around a list, paging takes these over.
	pagingNames = spell.Set(`page pages perpage pagesize pagenumber pagecount currentpage lastpage totalpages size limit offset start startat
		maxresults count first last islast firstid lastid prev previous prevcursor previouscursor prevpage previouspage pagination paging pageinfo
		cursor pageable sort empty numberofelements`)
)

// payloadOf returns the field of an envelope that holds the data, or "" if the
// object is the data itself. A write keeps a list's envelope, as it cannot page.
func (d *description) payloadOf(op *operation, s *schema) string {
	var payload string
	hasVerdict, hasPaging := false, slices.ContainsFunc(op.params, (*parameter).seemsToPage)
	for _, p := range s.properties {
		switch name := spell.Fold(p.name); {
		case envelopeNames[name]:
		case verdictNames[name] && (name != "total" || op.reads()):
			hasVerdict = true
		case op.reads() && d.structured(d.of(p.node)).kind != arrayKind && isAboutPaging(name, s):
			hasPaging = true
		case payload != "":
			return ""
		default:
			payload = p.name
		}
	}
	inner, isUsual := d.structured(d.of(s.property(payload))), payloadNames[spell.Fold(payload)]
	switch {
	case inner.kind != arrayKind:
		if (payload == "result" || isUsual && inner.kind == objectKind) && (!hasPaging || !d.pagesBeside(s, payload)) {
			return payload
		}
	case d.of(s.property("total")).kind == numberKind && !hasPaging: // a sum, and no count
	case isUsual, op.reads() && (hasPaging || !hasVerdict || len(s.properties) == 2 && s.property("total") != nil):
		return payload
	}
	return ""
}

// pagesBeside reports whether unwrapping an object would lose the way on in a list within it.
func (d *description) pagesBeside(envelope *schema, payload string) bool {
	rest := &schema{properties: slices.DeleteFunc(slices.Clone(envelope.properties), func(p property) bool { return p.name == payload })}
	return d.envelopeField(rest, nextNames, stringKind, integerKind) != "" || d.envelopeField(rest, moreNames, booleanKind) != "" || d.totalField(rest) != ""
}

func isAboutPaging(name string, envelope *schema) bool {
	return pagingNames[name] || totalNames[name] || moreNames[name] || nextNames[name] || partialNames[name] ||
		name == "number" && envelope.property("totalPages") != nil
}

// envelopeField returns the path of a field of the envelope, or of the objects within it.
func (d *description) envelopeField(envelope *schema, names map[string]bool, kinds ...kind) string {
	const deepest = 3
	var find func(s *schema, names map[string]bool, depth int) string
	find = func(s *schema, names map[string]bool, depth int) string {
		for _, p := range s.properties {
			if names[spell.Fold(p.name)] && slices.Contains(kinds, d.structured(d.of(p.node)).kind) {
				return p.name
			}
		}
		for i := 0; i < len(s.properties) && depth < deepest; i++ {
			p, wanted := s.properties[i], names
			if names["next"] && nextNames[spell.Fold(p.name)] {
				wanted = withinNext
			}
			if path := find(d.structured(d.of(p.node)), wanted, depth+1); path != "" {
				return p.name + "." + path
			}
		}
		return ""
	}
	if envelope == nil {
		return ""
	}
	return find(envelope, names, 1)
}

func (d *description) totalField(envelope *schema) string {
	// As Django REST framework has it: count beside next is the total.
	if envelope != nil && envelope.property("count") != nil && envelope.property("next") != nil && envelope.property("previous") != nil {
		return "count"
	}
	return d.envelopeField(envelope, totalNames, integerKind, numberKind)
}

// isLink tells the next page's URL from a cursor.
func (d *description) isLink(envelope *schema, path string) bool {
	if envelope == nil {
		return false
	}
	folded, n := spell.Fold(path), envelope.property(path)
	return strings.Contains(folded, "link") || strings.HasSuffix(folded, "url") || strings.HasSuffix(folded, "uri") || strings.HasSuffix(folded, "href") ||
		strings.HasPrefix(d.of(n).format, "ur") || strings.Contains(d.of(n).description, "URL") || strings.Contains(n.str("example"), "?")
}
