package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/scaffold"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
)

// Each project has its own kind of dependents. The rows 9 are another tenant's.
const projectsScript = `
CREATE TABLE projects (id INTEGER PRIMARY KEY, org INTEGER NOT NULL);
CREATE TABLE tasks (id INTEGER PRIMARY KEY, org INTEGER NOT NULL, project_id INTEGER, parent_id INTEGER,
  FOREIGN KEY (project_id) REFERENCES projects (id) ON DELETE CASCADE, FOREIGN KEY (parent_id) REFERENCES tasks (id) ON DELETE CASCADE);
CREATE TABLE notes (id INTEGER PRIMARY KEY, org INTEGER NOT NULL, task_id INTEGER, project_id INTEGER,
  FOREIGN KEY (task_id) REFERENCES tasks (id) ON DELETE CASCADE, FOREIGN KEY (project_id) REFERENCES projects (id) ON DELETE SET NULL);
INSERT INTO projects VALUES (1, 1), (2, 1), (3, 1), (4, 1), (5, 1), (6, 1);
INSERT INTO tasks VALUES (1, 1, 1, NULL), (2, 1, 1, 1), (3, 1, NULL, 2), (4, 1, 3, NULL), (5, 1, NULL, NULL), (6, 1, NULL, 5);
UPDATE tasks SET parent_id = 3 WHERE id = 1;
INSERT INTO notes VALUES (1, 1, 3, 1), (2, 1, NULL, 2), (8, 9, 4, NULL), (9, 9, NULL, 4);`

func TestADeleteIsFollowedToAllThatItChanges(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		c := createFromScript(t, db, projectsScript, scaffold.Request{Writes: true, TenantColumns: []string{"org"}})
		db.Exec(t, `CREATE TABLE newer (project_id INTEGER, FOREIGN KEY (project_id) REFERENCES projects (id) ON DELETE CASCADE); INSERT INTO newer VALUES (5)`)
		s := c.serve().As(lotse.Caller{Tenant: "1"})
		project := func(id int, cascade bool) args { return args{"table": "projects", "id": id, "cascade": cascade} }

		wantText(t, s.Fails("WouldCascade", "delete", project(1, false)).Message, "3 of tasks deleted", "1 of notes deleted", "!without")
		wantText(t, s.Fails("WouldCascade", "delete", project(2, false)).Message, "1 of notes left without their reference")
		s.Fails("BrokenReference", "delete", project(3, true))
		s.Fails("BrokenReference", "delete", project(4, true))
		wantText(t, s.Fails("WouldCascade", "delete", project(5, false)).Message, "does not serve", "!newer")

		s.OK("delete", project(6, false))
		s.OK("delete", project(2, true))
		s.OK("delete", project(5, true))
		s.OK("delete", args{"table": "tasks", "where": "id in (5, 6)", "expect_count": 2}) // one depends on the other
		if got := stored(t, db, "SELECT id, task_id, project_id FROM notes ORDER BY id"); got != "1 3 1; 2 <nil> <nil>; 8 4 <nil>; 9 <nil> 4" {
			t.Error(got)
		}
	})
}

func TestADeleteChangesALimitedNumberOfDependents(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		c := createFromScript(t, db, projectsScript, scaffold.Request{Writes: true})
		rows := make([]string, 10_001)
		for i := range rows {
			rows[i] = fmt.Sprintf("(%d, 1, NULL, 6)", 100+i)
		}
		db.Exec(t, "INSERT INTO notes VALUES "+strings.Join(rows, ", "))
		wantText(t, c.serve().Fails("WouldCascade", "delete", args{"table": "projects", "id": 6, "cascade": true}).Message, "More than 10000")
	})
}

func TestADeleteOwnsUpToTablesThatItsLoginCannotRead(t *testing.T) {
	db := databases.New(t, sqldb.DialectPostgres)
	user, limited := db.Account(t)
	db.Exec(t, projectsScript+"GRANT ALL ON projects TO "+user)
	s := createFrom(t, "sql", scaffold.Request{From: limited.DSN, Writes: true}).serve()
	wantText(t, s.Fails("WouldCascade", "delete", args{"table": "projects", "id": 2}).Message, "cannot read")
	s.OK("delete", args{"table": "projects", "id": 2, "cascade": true})
}

func TestADeleteIsFollowedIntoPartitionsAndSchemas(t *testing.T) {
	s := createFromScript(t, databases.New(t, sqldb.DialectPostgres), `
CREATE TABLE devices (id uuid PRIMARY KEY); CREATE SCHEMA log;
CREATE TABLE log.events (at timestamptz PRIMARY KEY, device_id uuid REFERENCES devices ON DELETE CASCADE) PARTITION BY RANGE (at);
CREATE TABLE log.events_rest PARTITION OF log.events DEFAULT;
CREATE TABLE log.marks (at timestamptz REFERENCES log.events ON DELETE CASCADE);
INSERT INTO devices VALUES (gen_random_uuid()); INSERT INTO log.events SELECT now(), id FROM devices; INSERT INTO log.marks VALUES (now()), (now());`,
		scaffold.Request{Writes: true}).serve()
	refusal := s.Fails("WouldCascade", "delete", args{"table": "devices", "where": "id is not null"})
	wantText(t, refusal.Message, `1 of "log.events" deleted; 2 of "log.marks" deleted.`)
}
