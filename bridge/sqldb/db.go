// Package sqldb runs named, parameter-bound statements on a database.
//
// [Parse] checks a statement once; its :name parameters are always bound, so a
// caller's text stays text. [DB.Read] runs statements on one snapshot through a
// connection on which the database refuses to write. [DB.Write] runs them in
// one transaction. Rows come back as [model.Record] values that hold only nil,
// int64, float64, string and []byte, exactly as stored.
//
// A failure of the database is a [fault.Error] that quotes no stored value and
// says whether a write was applied.
package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"time"

	"github.com/lotse-mcp/lotse/fault"
)

// engine is all that differs between kinds of database.
type engine interface {
	// ready makes sure that there is a database to connect to. The
	// generation grows whenever earlier connections lead to another one.
	ready(ctx context.Context) (generation int, err error)
	pool(writable bool) (*sql.DB, error)
	begin(writable bool) string
	placeholder(position int) string
	// fetch runs a query that yields rows; st is the statement it was made from.
	fetch(ctx context.Context, conn *sql.Conn, st *Statement, q query) (Rows, error)
	// columns names what a query would yield, without running it.
	columns(conn *sql.Conn, text string) ([]string, error)
	// explain returns nil for an error that the agent cannot act on. It may name
	// the given parameters, and no other column.
	explain(err error, params []string) *fault.Error
}

// DB is a database. It connects at first use and is safe for concurrent use.
type DB struct {
	engine engine

	mu         sync.Mutex
	pools      map[bool]*sql.DB // by whether they may write
	generation int              // of the pools
	closed     bool
}

// Tx is one transaction. It is valid within the function that received it.
type Tx struct {
	engine engine
	conn   *sql.Conn
}

// Read runs work on one snapshot of the database, which refuses any write.
func (db *DB) Read(ctx context.Context, work func(*Tx) error) error {
	return db.transact(ctx, false, work)
}

// Write runs work in a transaction, which an error from work rolls back.
func (db *DB) Write(ctx context.Context, work func(*Tx) error) error {
	return db.transact(ctx, true, work)
}

func (db *DB) transact(ctx context.Context, writable bool, work func(*Tx) error) error {
	conn, err := db.connect(ctx, writable)
	if err != nil {
		return notApplied(ctx, db.engine, err, nil)
	}
	committed := false
	defer func() { release(ctx, conn, committed) }()
	if _, err = conn.ExecContext(ctx, db.engine.begin(writable)); err == nil {
		err = work(&Tx{engine: db.engine, conn: conn})
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return notApplied(ctx, db.engine, err, nil)
	}
	// A commit is not cancelled, so that its outcome is known.
	if _, err = conn.ExecContext(context.WithoutCancel(ctx), "COMMIT"); err == nil {
		committed = true
		return nil
	}
	if refused := db.engine.explain(err, nil); refused != nil {
		return refused.WithApplied(fault.AppliedNo)
	}
	return unexpected(err).WithApplied(fault.AppliedUnknown)
}

// release hands a connection back with no transaction open, or else drops it.
func release(ctx context.Context, conn *sql.Conn, committed bool) {
	if !committed {
		if _, err := conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK"); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	}
	_ = conn.Close()
}

func (db *DB) connect(ctx context.Context, writable bool) (*sql.Conn, error) {
	generation, err := db.engine.ready(ctx)
	if err != nil {
		return nil, err
	}
	pool, err := db.pool(generation, writable)
	if err != nil {
		return nil, err
	}
	return pool.Conn(ctx)
}

func (db *DB) pool(generation int, writable bool) (*sql.DB, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return nil, errors.New("the database is closed")
	}
	if generation > db.generation {
		db.generation = generation
		_ = db.closePools() // their database is gone
	}
	if db.pools[writable] == nil {
		pool, err := db.engine.pool(writable)
		if err != nil {
			return nil, err
		}
		pool.SetConnMaxIdleTime(time.Minute)
		db.pools[writable] = pool
	}
	return db.pools[writable], nil
}

// Close closes all connections.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closed = true
	return db.closePools()
}

func (db *DB) closePools() error {
	var failures []error
	for _, pool := range db.pools {
		failures = append(failures, pool.Close())
	}
	clear(db.pools)
	return errors.Join(failures...)
}
