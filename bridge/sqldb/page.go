package sqldb

import (
	"context"
	"errors"
	"strconv"

	"github.com/lotse-mcp/lotse/model"
)

// Listing is a SELECT that is read page by page.
type Listing struct {
	statement *Statement
	key       []keyColumn
	total     bool
}

// Paging says how a [Listing] is read.
type Paging struct {
	// Key names result columns that together are unique, each as "name" or
	// "name desc". They set the order, and a page goes on after the last key, so
	// rows that come and go between pages shift nothing. Without a key, the
	// statement needs an ORDER BY and pages go by offset.
	Key []string
	// Total counts the rows for each page. Without it, the total is given only where it is free.
	Total bool
}

// NewListing checks that the statement has one stable order.
func NewListing(st *Statement, paging Paging) (*Listing, error) {
	switch {
	case st.Writes():
		return nil, errors.New("only a SELECT can be read in pages")
	case len(paging.Key) == 0 && !st.ordered:
		return nil, errors.New("a list needs a key or an ORDER BY, or its pages could skip and repeat rows")
	case len(paging.Key) > 0 && st.ordered && !st.limited:
		return nil, errors.New("the key sets the order, so the ORDER BY would have no effect; keep one of them")
	}
	return &Listing{statement: st, key: parseKey(paging.Key), total: paging.Total}, nil
}

// Page is a stretch of a [Listing].
type Page struct {
	Rows
	// More says that rows follow these.
	More bool
	// Total is the length of the whole list, or nil if that is not known.
	Total *int64
	// Tokens[i] goes on after Records[i]. A token holds key values in the clear.
	Tokens []string
}

var errBadToken = errors.New("the page token does not belong to this listing")

// Page reads up to limit rows. The token is "" for the first page, and after that one of [Page.Tokens].
func (tx *Tx) Page(ctx context.Context, l *Listing, args model.Args, token string, limit int) (Page, error) {
	return attempt(ctx, tx, nil, func() (Page, error) { return tx.page(ctx, l, args, token, limit) })
}

func (tx *Tx) page(ctx context.Context, l *Listing, args model.Args, token string, limit int) (page Page, err error) {
	q, err := tx.bind(l.statement, args)
	if err != nil {
		return Page{}, err
	}
	// One row more than asked for tells whether there are more.
	if l.key != nil {
		page, err = tx.pageByKey(ctx, l, q, token, limit+1)
	} else {
		page, err = tx.pageByOffset(ctx, l, q, token, limit+1)
	}
	if err != nil {
		return Page{}, err
	}
	if page.More = len(page.Records) > limit; page.More {
		page.Records, page.Tokens = page.Records[:limit], page.Tokens[:limit]
	}
	page.Count = int64(len(page.Records))
	switch {
	case token == "" && !page.More:
		page.Total = new(page.Count)
	case l.total:
		page.Total = new(int64)
		*page.Total, err = tx.count(ctx, q)
	}
	return page, err
}

func (tx *Tx) count(ctx context.Context, q query) (int64, error) {
	grid, err := tx.session.query(ctx, q.selecting("count(*)"))
	if err != nil {
		return 0, err
	}
	return grid.Rows[0][0].(int64), nil
}

func (tx *Tx) pageByOffset(ctx context.Context, l *Listing, q query, token string, limit int) (page Page, err error) {
	var offset int64
	if token != "" {
		if offset, err = strconv.ParseInt(token, 10, 64); err != nil {
			return Page{}, errBadToken
		}
	}
	page.Rows, err = tx.fetch(ctx, q.within(l.statement, limit).then(" OFFSET ").value(offset))
	for i := range page.Count {
		page.Tokens = append(page.Tokens, strconv.FormatInt(offset+i+1, 10))
	}
	return page, err
}
