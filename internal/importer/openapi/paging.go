package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse/bridge/rest"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
)

// What APIs call the parts of paging, folded.
var (
	sizeParams    = wordSet("limit perpage pagesize size maxresults maxitems maxpagesize top count take pagelen pagelimit itemsperpage resultsperpage")
	pageParams    = wordSet("page pagenumber pagenum pageno pageindex")
	offsetParams  = wordSet("offset skip startindex startat pageoffset")
	cursorParams  = wordSet("cursor pagetoken nexttoken nextpagetoken continuationtoken continuation continue nextcursor startcursor pagecursor marker after pageafter startingafter afterid page")
	reverseParams = wordSet("before endingbefore pagebefore beforeid")

	totalNames   = wordSet("total totalcount totalitems totalresults totalsize totalelements totalentries totalrecords @odata.count")
	moreNames    = wordSet("hasmore more hasnext hasnextpage moreresults")
	partialNames = wordSet("incompleteresults")
	nextNames    = wordSet("next nextpage nextcursor nexttoken nextpagetoken continuationtoken nextmarker nextlink nexturl nextpageurl endcursor @odata.nextlink")

	statedMaximum  = regexp.MustCompile(`(?i)\bmax(?:imum)?(?: is| of|:)? (\d+)\b|\bbetween 1 and (\d+)\b`)
	countsFromZero = regexp.MustCompile(`(?i)\b(?:0|zero)[- ](?:based|indexed)|\bstart(?:s|ing)? (?:at|from|with) (?:0|zero)\b`)
)

func pagingName(name string) string { return strings.Join(spell.Words(name), "") }

// readPaging hands the parameters that page a list over to the bridge.
func (d *description) readPaging(op *operation) {
	a := &op.answer
	paging := manifest.RESTPaging{
		Total: d.envelopeField(a.envelope, totalNames, integerKind, numberKind), More: d.envelopeField(a.envelope, moreNames, booleanKind),
		Next: d.envelopeField(a.envelope, nextNames, stringKind, integerKind), Partial: d.envelopeField(a.envelope, partialNames, booleanKind),
	}
	take := func(p *parameter) string {
		a.consumed = append(a.consumed, p)
		return p.name
	}
	counts := func(p *parameter) bool { return p.schema.kind == integerKind || p.schema.kind == numberKind }
	if size := op.pagingParameter(sizeParams, counts); size != nil {
		paging.Size = take(size)
		stated := append(statedMaximum.FindStringSubmatch(size.description), "", "", "")
		paging.MaxSize, _ = strconv.Atoi(cmp.Or(string(size.schema.max), stated[1], stated[2]))
	}
	isMark := func(p *parameter) bool {
		return !strings.HasPrefix(p.schema.format, "date") && !p.required && (p.name != "page" || !counts(p))
	}
	cursor, reverse := op.pagingParameter(cursorParams, isMark), op.pagingParameter(reverseParams, isMark)
	page, offset := op.pagingParameter(pageParams, counts), op.pagingParameter(offsetParams, counts)
	switch {
	case cursor != nil && paging.Next != "" && !d.isLink(a.envelope, paging.Next):
		paging.Cursor = take(cursor)
	case page != nil:
		paging.Page = take(page)
		paging.FromZero = page.schema.fallback == "0" || countsFromZero.MatchString(page.description) || page.schema.min == "0" && page.schema.fallback == ""
	case offset != nil:
		paging.Offset = take(offset)
	case cursor != nil && followsLastItem(op, cursor, reverse, paging):
		paging.Cursor, paging.FromItem = take(cursor), "id"
	}
	// A cursor that only a link or another cursor could supply is of no use to the agent.
	for _, p := range []*parameter{cursor, reverse} {
		if p != nil && !slices.Contains(a.consumed, p) && (paging.Cursor != "" || strings.Contains(p.description, "Link header") || p == cursor && paging.Next != "") {
			take(p)
		}
	}
	if paging != (manifest.RESTPaging{}) {
		a.paging = &paging
	}
}

func (op *operation) pagingParameter(names map[string]bool, fits func(*parameter) bool) *parameter {
	for _, p := range op.params {
		if p.in == rest.InQuery && names[pagingName(p.name)] && p.schema.isScalar() && p.schema.enum == nil && fits(p) {
			return p
		}
	}
	return nil
}

// followsLastItem reports whether the cursor is surely the last item's ID. With
// both before and after and no flag, the order of the items is anyone's guess.
func followsLastItem(op *operation, cursor, reverse *parameter, paging manifest.RESTPaging) bool {
	return strings.Contains(pagingName(cursor.name), "after") && op.answer.entity.schema.property("id") != nil &&
		!strings.Contains(cursor.description, "Link header") && (paging.More != "" || reverse == nil && cursor.schema.kind == stringKind)
}

// envelopeField returns the path of a field of the envelope, or of an object within it.
func (d *description) envelopeField(envelope *schema, names map[string]bool, kinds ...kind) string {
	if envelope == nil {
		return ""
	}
	matches := func(p property) bool {
		return names[spell.Fold(p.name)] && slices.Contains(kinds, d.structured(d.of(p.node)).kind)
	}
	if i := slices.IndexFunc(envelope.properties, matches); i >= 0 {
		return envelope.properties[i].name
	}
	for _, outer := range envelope.properties {
		inner := d.of(outer.node)
		if i := slices.IndexFunc(inner.properties, matches); i >= 0 {
			return outer.name + "." + inner.properties[i].name
		}
	}
	// As Django REST framework has it: count beside next is the total.
	if names["total"] && envelope.property("count") != nil && envelope.property("next") != nil && envelope.property("previous") != nil {
		return "count"
	}
	return ""
}

func (d *description) isLink(envelope *schema, path string) bool {
	folded := spell.Fold(path)
	return strings.Contains(folded, "link") || strings.HasSuffix(folded, "url") || strings.HasPrefix(d.of(envelope.property(path)).format, "ur")
}
