package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// MySQL returns a MySQL or MariaDB database, without reaching it yet.
//
// The DSN is a mysql:// or mariadb:// URL, or the driver's user:password@tcp(host)/database.
// Whatever it says, each connection is strict, uses utf8mb4 and UTC, takes one
// statement at a time and sends no local file.
func MySQL(dsn string) (*DB, error) {
	config, connections, err := mysqlConfig(dsn)
	if err != nil {
		return nil, err
	}
	config.MultiStatements, config.AllowAllFiles, config.InterpolateParams = false, false, false
	config.ParseTime, config.ColumnsWithAlias, config.RejectReadOnly = false, false, false
	if err := config.Apply(mysql.TinyInt1IsBool(false)); err != nil { // it would read 2 as true
		return nil, err
	}
	config.ClientFoundRows, config.Logger = true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, errors.New("the options of the MySQL DSN do not fit together")
	}
	return newDB(&mysqlServer{server{connector: mysqlConnector{connector}, connections: connections, password: config.Passwd}}), nil
}

type mysqlServer struct{ server }

func (*mysqlServer) dialect() Dialect { return DialectMySQL }

// mysqlSettings replace the whole sql_mode, since some modes change how text is lexed.
// The server's default for sql_select_limit could cut results in silence.
const mysqlSettings = `SET NAMES utf8mb4, SESSION sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION',
time_zone = '+00:00', autocommit = 1, completion_type = 0, sql_auto_is_null = 0, sql_select_limit = ` + mysqlNoLimit

const mysqlNoLimit = "18446744073709551615"

type mysqlConnector struct{ driver.Connector }

// mysqlConn is a connection that knows which it is, so that another can stop it.
type mysqlConn struct {
	mysqlDriverConn
	mysqlIdentity
}

type mysqlDriverConn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
}

type mysqlIdentity struct {
	id, server string
	mariaDB    bool
	// ownTimeout is the operator's limit for a statement, in the unit of its variable, or 0.
	ownTimeout float64
}

func (c mysqlConnector) Connect(ctx context.Context) (driver.Conn, error) {
	raw, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &mysqlConn{mysqlDriverConn: raw.(mysqlDriverConn)}
	if err := conn.setUp(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (c *mysqlConn) setUp(ctx context.Context) error {
	if _, err := c.ExecContext(ctx, mysqlSettings, nil); err != nil {
		return err
	}
	// MySQL skips the first comment, and MariaDB the second.
	rows, err := c.QueryContext(ctx, `SELECT CONCAT(CONNECTION_ID()), CONCAT(@@hostname, ':', @@port), VERSION(),
CONCAT(0 /*M! + @@max_statement_time */ /*!50708 + @@max_execution_time */)`, nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	row := make([]driver.Value, 4)
	if err := rows.Next(row); err != nil {
		return err
	}
	text := func(i int) string { return fmt.Sprintf("%s", row[i]) }
	c.mysqlIdentity = mysqlIdentity{id: text(0), server: text(1), mariaDB: strings.Contains(text(2), "MariaDB")}
	_, err = fmt.Sscan(text(3), &c.ownTimeout)
	return err
}

func (m *mysqlServer) begin(ctx context.Context, conn *sql.Conn, writable bool) (session, error) {
	s := &mysqlSession{conn: conn, engine: m, writable: writable}
	if err := conn.Raw(func(raw any) error { s.mysqlIdentity = raw.(*mysqlConn).mysqlIdentity; return nil }); err != nil {
		return nil, err
	}
	isolation, start := "REPEATABLE READ", "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT"
	if writable {
		isolation, start = "SERIALIZABLE", "START TRANSACTION"
	}
	return s, s.script(ctx, s.timeoutSetting(ctx), "SET TRANSACTION ISOLATION LEVEL "+isolation, start)
}

func (c mysqlIdentity) timeoutSetting(ctx context.Context) string {
	variable, limit := "max_execution_time = %.0f", float64(serverDeadline(ctx).Milliseconds())
	if c.mariaDB {
		variable, limit = "max_statement_time = %.3f", limit/1000
	}
	if limit == 0 || c.ownTimeout > 0 && c.ownTimeout < limit {
		limit = c.ownTimeout
	}
	return fmt.Sprintf("SET SESSION "+variable, limit)
}

// stop ends the statement that runs on a connection. The server does not notice by itself that a client has gone.
// The word comes from outside the pool, which may be full.
func (m *mysqlServer) stop(ctx context.Context, target mysqlIdentity) error {
	raw, err := m.Connect(ctx)
	if err != nil {
		return err
	}
	defer raw.Close()
	conn := raw.(*mysqlConn)
	if conn.server != target.server { // behind a load balancer, the number would be another's
		return errors.New("the connection that should stop the statement led to another server")
	}
	_, err = conn.ExecContext(ctx, "KILL QUERY "+target.id, nil)
	return err
}
