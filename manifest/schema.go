package manifest

import _ "embed" // the schema

// SchemaFileName is the name under which a connector keeps its copy of [Schema].
const SchemaFileName = "lotse.schema.json"

// Schema is the JSON Schema of a lotse.yaml, for editors. That of an included
// file is at #/$defs/Part. `go generate` writes it from the types of [Document].
//
//go:generate go test -run TestSchemaMatchesTheTypes -update
//go:embed lotse.schema.json
var Schema string
