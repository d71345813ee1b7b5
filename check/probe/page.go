package probe

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/lotse-mcp/lotse/model"
)

// The common ways to page, as folded names.
var (
	cursorParams = []string{"cursor", "pagetoken", "nextpagetoken", "nexttoken", "continuationtoken", "nextcursor", "startcursor", "after", "startingafter"}
	offsetParams = []string{"offset", "skip", "startat"}
	numberParams = []string{"page", "pagenumber"}
	limitParams  = []string{"limit", "perpage", "pagesize", "maxresults", "first"}

	cursorFields = []string{"nextcursor", "nextpagetoken", "nexttoken", "continuationtoken", "endcursor", "next", "cursor", "after"}
	moreFields   = []string{"hasmore", "hasnextpage", "hasnext"}
	totalFields  = []string{"totalcount", "totalitems", "totalresults"}
	pageHolders  = []string{"page", "pageinfo", "pagination", "paging", "meta", "metadata", "responsemetadata"}
)

// page is an answer read as a part of a list.
type page struct {
	items []any
	// total is negative if the answer gives none.
	total int
	// more is set if the answer says that the list goes on.
	more bool
	next *exchange
}

func (t *tool) isPaging(p *param) bool {
	return slices.Contains(slices.Concat(cursorParams, offsetParams, numberParams, limitParams), fold(p.name))
}

// pageOf reads an answer that came after so many items.
func (w *walker) pageOf(x *exchange, before int) page {
	stated := object(x.envelope["page"])
	if stated == nil {
		return conventionalPage(x, before)
	}
	p := page{items: array(x.data), total: -1, more: stated["has_more"] == true}
	if total, ok := integer(stated["total"]); ok {
		p.total = total
	}
	if stated["next"] != nil {
		p.more = false // whatever keeps the walk from that call is no fault of this answer
		if p.next = w.readyCall(x, stated["next"]); p.next != nil {
			p.next.cursor, p.next.given = "cursor", x.given
		}
	}
	return p
}

func conventionalPage(x *exchange, before int) page {
	p := page{items: itemsOf(x.data), total: -1}
	if p.items == nil {
		return p
	}
	fields := pagingFields(object(x.data))
	more, says := first(fields, moreFields).(bool)
	cursor := first(fields, cursorFields)
	takesCursor, takesOffset, takesNumber := x.tool.paramLike(cursorParams...), x.tool.paramLike(offsetParams...), x.tool.paramLike(numberParams...)

	// A bare total may as well be an invoice's sum beside its lines.
	pages := says || takesCursor != nil || takesOffset != nil || takesNumber != nil
	if total, ok := integer(first(fields, totalFields)); ok {
		p.total = total
	} else if total, ok := integer(fields["total"]); ok && pages {
		p.total = total
	}
	if says && !more || x.tool.writes {
		return p
	}
	p.more = more
	seen := before + len(p.items)
	goesOn := len(p.items) > 0 && (more || seen < p.total)
	switch {
	case takesCursor != nil && scalar(cursor) != "" && !holdsAddress(cursor):
		p.next = x.continued(takesCursor, cursor)
	case takesCursor != nil && goesOn && fold(takesCursor.name) == "startingafter":
		p.next = x.continued(takesCursor, object(p.items[len(p.items)-1])["id"])
	case takesOffset != nil && fields["nextoffset"] != nil:
		p.next = x.continued(takesOffset, fields["nextoffset"])
	case takesOffset != nil && goesOn:
		p.next = x.continued(takesOffset, json.Number(strconv.Itoa(seen)))
	case takesNumber != nil && fields["nextpage"] != nil:
		p.next = x.continued(takesNumber, fields["nextpage"])
	case takesNumber != nil && goesOn:
		current := 1
		for _, said := range []any{takesNumber.fallback, fields["page"], x.args[takesNumber.name]} {
			if n, err := strconv.Atoi(scalar(said)); err == nil {
				current = n
			}
		}
		p.next = x.continued(takesNumber, json.Number(strconv.Itoa(current+1)))
	}
	return p
}

func (x *exchange) continued(p *param, position any) *exchange {
	value, ok := p.fit(position)
	if !ok || scalar(position) == "" {
		return nil
	}
	next := x.with(p.name, value)
	next.after, next.cursor = x, p.name
	return next
}

// itemsOf returns the list that an answer is or holds, or nil if that is not plain.
func itemsOf(data any) []any {
	if items, ok := data.([]any); ok {
		return append([]any{}, items...)
	}
	var all, filled [][]any
	for _, value := range object(data) {
		if items, ok := value.([]any); ok {
			if all = append(all, items); len(items) > 0 {
				filled = append(filled, items)
			}
		}
	}
	switch {
	case len(filled) == 1:
		return filled[0]
	case len(all) > 0 && len(filled) == 0:
		return []any{}
	}
	return nil
}

// pagingFields gathers the fields beside a list, and those of an object such as pageInfo, by folded name.
func pagingFields(answer model.Record) model.Record {
	fields := model.Record{}
	for _, key := range slices.Sorted(maps.Keys(answer)) {
		holder := object(answer[key])
		if holder == nil {
			fields[fold(key)] = answer[key]
		} else if slices.Contains(pageHolders, fold(key)) {
			maps.Copy(fields, pagingFields(holder))
		}
	}
	return fields
}

// first prefers a field that is there but null, as next_cursor is on the last page, to a later name.
func first(fields model.Record, names []string) any {
	for _, name := range names {
		if value, ok := fields[name]; ok {
			return value
		}
	}
	return nil
}
