package sql_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/sqldb"
	"github.com/lotse-mcp/lotse/internal/scaffold"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/internal/testenv/databases"
	"github.com/lotse-mcp/lotse/lotsetest"
)

func TestRealPrismaSchemasImportWhole(t *testing.T) {
	for name, want := range map[string]struct {
		tables    int
		concealed []string
	}{
		"umami":            {17, []string{"User.password", "Team.accessCode"}},
		"langfuse":         {71, []string{"ApiKey.hashedSecretKey", "Session.sessionToken", "Account.refresh_token"}},
		"epic-stack":       {11, []string{"Password.hash", "Session.id", "Verification.secret", "User.email"}},
		"shopping-backend": {84, []string{"password (4 models)", "shopping_member_emails.value"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := createFrom(t, "prisma", scaffold.Request{From: testenv.Shared(t, "data/prisma/"+name), Writes: true})
			c.has(c.report, append(want.concealed, fmt.Sprintf("Imported %d tables", want.tables))...)
			c.lacks(c.report, "Skipped", "tokenizerId", "publicKey", "token_type", "sessionId")
			if edits := c.update(nil); edits != 0 {
				t.Errorf("an update without a change made %d edits:\n%s", edits, c.report)
			}
		})
	}
}

// langfuseScript is written by hand from the schema, and makes the tables that the test reaches.
const langfuseScript = `
CREATE TYPE "ApiKeyScope" AS ENUM ('ORGANIZATION', 'PROJECT');
CREATE TYPE "Role" AS ENUM ('OWNER', 'ADMIN', 'MEMBER', 'VIEWER', 'NONE');
CREATE TABLE organizations (id text PRIMARY KEY, name text NOT NULL);
CREATE TABLE users (id text PRIMARY KEY, name text, email text UNIQUE, password text);
CREATE TABLE organization_memberships (id text PRIMARY KEY, org_id text NOT NULL REFERENCES organizations ON DELETE CASCADE,
	user_id text NOT NULL REFERENCES users ON DELETE CASCADE, role "Role" NOT NULL,
	created_at timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, updated_at timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, UNIQUE (org_id, user_id));
CREATE TABLE api_keys (id text PRIMARY KEY, created_at timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, note text, public_key text NOT NULL,
	hashed_secret_key text NOT NULL, fast_hashed_secret_key text, display_secret_key text NOT NULL, last_used_at timestamp(3), expires_at timestamp(3),
	is_in_app_agent_key boolean NOT NULL DEFAULT false, project_id text, organization_id text REFERENCES organizations,
	scope "ApiKeyScope" NOT NULL DEFAULT 'PROJECT', created_by_user_id text REFERENCES users, created_by_api_key_id text REFERENCES api_keys);
INSERT INTO organizations VALUES ('o1', 'Acme');
INSERT INTO users VALUES ('u1', 'Ann', 'ann@example.com', 'hunter2');
INSERT INTO api_keys (id, created_at, public_key, hashed_secret_key, display_secret_key, organization_id, scope, created_by_user_id)
	VALUES ('k1', '2026-01-31 09:30', 'pk-1', 'hunter2', 'hunter2', 'o1', 'ORGANIZATION', 'u1');`

func TestRealPrismaSchemaIsServed(t *testing.T) {
	db := databases.New(t, sqldb.DialectPostgres)
	db.Exec(t, langfuseScript)
	c := createFrom(t, "prisma", scaffold.Request{From: testenv.Shared(t, "data/prisma/langfuse/schema.prisma"), DB: db.DSN, Writes: true})
	s := c.serve()
	key := s.OK("get", lotsetest.Args{"table": "ApiKey", "id": "k1"}).Text
	c.has(key, `"publicKey":"pk-1"`, `"orgId":"o1"`, `"createdAt":"2026-01-31T09:30:00Z"`)
	c.lacks(key, "hunter2", "Secret")
	c.yields(s, "query", `{"table":"ApiKey","fields":["organization.name as org","createdByUser.email as by_whom"],"where":"scope = 'ORGANIZATION'"}`,
		`[{"by_whom":"[masked]","org":"Acme"}]`)
	s.Fails("InvalidArguments", "query", lotsetest.Args{"table": "User", "fields": []string{"password"}})

	values := lotsetest.Args{"orgId": "o1", "userId": "u1", "role": "KING"}
	s.Fails("InvalidArguments", "insert", lotsetest.Args{"table": "OrganizationMembership", "values": []any{values}})
	values["role"] = "ADMIN"
	c.has(s.OK("insert", lotsetest.Args{"table": "OrganizationMembership", "values": []any{values}}).Text, `"id":"c`, `"role":"ADMIN"`)
	c.yields(s, "query", `{"table":"User","fields":["name","count(organizationMemberships) as n"]}`, `[{"n":1,"name":"Ann"}]`)
}

const blogSchema = `
enum Mood {
  Up   @map("up")
  Down @map("down")
}

model Post {
  id      String   @id @default(uuid())
  /// @mcpfusion.tenantKey
  site    String   @map("site_name")
  /// @lotse.describe("Price in cents.")
  price   Int
  notes   String?  /// @mcpfusion.hide
  /// Who wrote it. @lotse.mask
  author  String?
  mood    Mood     @default(Up)
  old     String?  @ignore
  written DateTime @default(now())
  changed DateTime @updatedAt
  labels  Label[]
  cites   Post[]   @relation("Cites")
  citedBy Post[]   @relation("Cites")

  @@map("posts")
}

/// @lotse.shared
model Label {
  id    Int    @id @default(autoincrement())
  posts Post[]
}

model Setting {
  name String @id
}`

func TestPrismaSchemaIsServedOnEachDatabase(t *testing.T) {
	databases.Each(t, func(t *testing.T, db databases.Database) {
		kind, at := "DATETIME", "'2026-01-31 09:30:00'"
		switch db.Dialect {
		case sqldb.DialectSQLite:
			at = "1769851800000"
		case sqldb.DialectPostgres:
			kind = "TIMESTAMP"
		case sqldb.DialectMySQL:
		}
		runQuoted(t, db, fmt.Sprintf(`
CREATE TABLE posts (id VARCHAR(40) PRIMARY KEY, site_name VARCHAR(9) NOT NULL, price INTEGER NOT NULL, notes TEXT, author TEXT,
	mood VARCHAR(9) NOT NULL DEFAULT 'up', old TEXT, written %[1]s NOT NULL, changed %[1]s NOT NULL);
CREATE TABLE "Label" (id SERIAL PRIMARY KEY); CREATE TABLE "_LabelToPost" ("A" INTEGER, "B" VARCHAR(40)); CREATE TABLE "_Cites" ("A" VARCHAR(40), "B" VARCHAR(40));
INSERT INTO posts VALUES ('p1', 'a', 5, 'private', 'Ann', 'down', 'x', %[2]s, %[2]s), ('p2', 'a', 6, NULL, NULL, 'up', NULL, %[2]s, %[2]s);
INSERT INTO "Label" VALUES (1); INSERT INTO "_LabelToPost" VALUES (1, 'p1'); INSERT INTO "_Cites" VALUES ('p1', 'p2');`, kind, at))
		file := filepath.Join(t.TempDir(), "schema.prisma")
		if err := os.WriteFile(file, []byte(blogSchema), 0o600); err != nil {
			t.Fatal(err)
		}
		c := createFrom(t, "prisma", scaffold.Request{From: file, DB: db.DSN, Writes: true})
		c.has(c.report, "may read them):\n  Setting\n")
		c.has(c.text(), "rule: Price in cents.", "description: Who wrote it.")
		s := c.serve().As(lotse.Caller{Tenant: "a"})
		c.yields(s, "get", `{"table":"Post","id":"p1"}`,
			`{"author":"[masked]","changed":"2026-01-31T09:30:00Z","id":"p1","mood":"down","price":5,"site":"a","written":"2026-01-31T09:30:00Z"}`)
		c.yields(s, "query", `{"table":"Post","fields":["count(labels) as l","count(citedBy) as a","count(cites) as b"],"where":"id = 'p1'"}`, `[{"a":1,"b":0,"l":1}]`)
		other := s.As(lotse.Caller{Tenant: "b"})
		other.OK("insert", lotsetest.Args{"table": "Post", "values": []any{lotsetest.Args{"price": 7}}})
		c.yields(other, "query", `{"table":"Post","fields":["price","mood"],"where":"year(changed) > 2000"}`, `[{"mood":"up","price":7}]`)
	})
}
