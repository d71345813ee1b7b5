package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/check/lint"
	"github.com/lotse-mcp/lotse/client"
)

func takes(properties string, required ...string) string {
	return fmt.Sprintf(`"inputSchema":{"type":"object","properties":{%s},"required":%q}`, properties, required)
}

func gives(properties string) string {
	return `"outputSchema":{"type":"object","properties":{` + properties + `}}`
}

const (
	aString = `{"type":"string"}`
	param   = " get_tide inputSchema.properties.a"
)

func TestRulesOnAForeignServer(t *testing.T) {
	getInvoice := `"name":"get_invoice",` + takes(`"invoiceId":`+aString, "invoiceId")
	stranded := of{"warning unreachable-id get_invoice inputSchema.properties.invoiceId"}
	long := strings.Repeat("Every entry has a name, an owner and the time of its last change. ", 2)
	for name, c := range map[string]struct{ tools, want of }{
		"sound": {tools: of{takes(`"a":{"anyOf":[{"type":"array","items":` + aString + `},{"type":"null"}]}`)}},

		"dot in a name":   {of{`"name":"tide.get"`}, of{"error rejected-name tide.get name"}},
		"name used twice": {of{"", ""}, of{"error rejected-name get_tide name"}},
		"long name":       {of{`"name":"` + strings.Repeat("x", 49) + `"`}, of{"warning rejected-name " + strings.Repeat("x", 49) + " name"}},
		"parameter name":  {of{takes(`"a<":` + aString)}, of{`error rejected-name get_tide inputSchema.properties["a<"]`}},

		"no schema":        {of{`"inputSchema":null`}, of{"error rejected-schema get_tide inputSchema"}},
		"root combinator":  {of{`"inputSchema":{"type":"object","oneOf":[{}]}`}, of{"error rejected-schema get_tide inputSchema.oneOf"}},
		"no properties":    {of{`"inputSchema":{"type":"object"}`}, of{"warning rejected-schema get_tide inputSchema"}},
		"schema true":      {of{takes(`"a":true`)}, of{"error rejected-schema" + param}},
		"no items":         {of{takes(`"a":{"anyOf":[{"type":"array"}]}`)}, of{"error rejected-schema" + param + ".anyOf[0]"}},
		"list of types":    {of{takes(`"a":{"type":["string","null"]}`)}, of{"warning rejected-schema" + param + ".type"}},
		"reference":        {of{takes(`"a":{"$ref":"#"}`)}, of{"warning rejected-schema" + param + ".$ref"}},
		"array as output":  {of{`"outputSchema":{"type":"array"}`}, of{"error rejected-schema get_tide outputSchema"}},
		"keywords as data": {tools: of{takes(`"type":{"type":"object","properties":{"$ref":` + aString + `},"default":{"type":"array"}}`)}},
		"odd shapes":       {tools: of{takes(`"a":{"type":5,"properties":[],"enum":"x","anyOf":{},"description":7},"_":{}`)}},

		"no annotations":     {of{`"annotations":null`}, of{"warning missing-annotations get_tide annotations"}},
		"half-said write":    {of{`"annotations":{"readOnlyHint":false}`}, of{"warning missing-annotations get_tide annotations"}},
		"read-only deletion": {of{`"name":"deleteTide"`}, of{"warning wrong-annotation deleteTide annotations.readOnlyHint"}},
		"about deletions":    {tools: of{`"name":"get_delete_log"`, `"name":"delete_preview"`}},

		"tenant":     {of{takes(`"tenant_id":` + aString)}, of{"warning tenant-parameter get_tide inputSchema.properties.tenant_id"}},
		"credential": {of{gives(`"users":{"type":"array","items":{"type":"object","properties":{"password":` + aString + `}}}`)}, of{"error exposed-credential get_tide outputSchema.properties.users.items.properties.password"}},

		"ID in no output":          {of{getInvoice, gives(`"metres":{"type":"number"}`)}, stranded},
		"ID by its name":           {tools: of{getInvoice, gives(`"invoice_id":` + aString)}},
		"ID by its tool":           {tools: of{getInvoice, `"name":"list_invoices",` + gives(`"id":`+aString)}},
		"ID of an unknown kind":    {tools: of{getInvoice, `"name":"list_bills",` + gives(`"id":`+aString)}},
		"ID perhaps by its role":   {tools: of{getInvoice, gives(`"parent_id":` + aString)}},
		"ID perhaps as a number":   {tools: of{getInvoice, `"name":"list_invoices",` + gives(`"number":`+aString)}},
		"ID perhaps in prose":      {tools: of{getInvoice, gives(`"content":` + aString)}},
		"ID perhaps in any answer": {tools: of{getInvoice, ""}},
		"ID that the caller picks": {tools: of{`"name":"create_invoice",` + takes(`"invoice_id":`+aString, "invoice_id")}},

		"no description":     {of{`"description":" "`}, of{"warning vague-description get_tide description"}},
		"placeholder":        {of{`"description":"TODO: write this"`}, of{"warning vague-description get_tide description"}},
		"filler":             {of{`"description":"A tool to handle various data."`}, of{"warning vague-description get_tide description"}},
		"another script":     {tools: of{`"description":"查询潮汐"`, `"name":"b","description":"Todo items that are due."`}},
		"long description":   {of{`"description":"` + strings.Repeat("Water. ", 300) + `"`}, of{"warning long-text get_tide description"}},
		"nearly the same":    {of{`"name":"ls","description":"List a folder. ` + long + `Handy."`, `"name":"dir","description":"Lists the folder. ` + long + `Useful."`}, of{"warning similar-descriptions ls description", "warning similar-descriptions dir description"}},
		"told apart at last": {tools: of{`"name":"ls","description":"List a folder. ` + long + `"`, `"name":"ls_sizes","description":"List a folder. ` + long + `With sizes."`}},
		"opposite ways":      {tools: of{`"name":"a","description":"Turn feet into metres."`, `"name":"b","description":"Turn metres into feet."`}},

		"costly list": {of{takes(`"a":{"type":"string","description":"` + strings.Repeat("Water. ", 7000) + `"}`)}, of{"warning list-cost tools"}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, lint.Listed(listing(t, c.tools...)), c.want...) })
	}
}

func TestClosedSets(t *testing.T) {
	for description, closed := range map[string]bool{
		"One of: open, closed or all":                       true,
		"Can be `asc` or `desc`. The default is `asc`.":     true,
		"Either 'json' or 'csv'":                            true,
		"The order (asc | desc)":                            true,
		"Valid values are low, high (default low)":          true,
		"One of: now, unchanged; integer.":                  false,
		"Can be null or empty.":                             false,
		"One of the user's projects, or none.":              false,
		"Can be `now` or `later`, or a Unix time.":          false,
		"Comma-separated. Possible values: id, name.":       false,
		"A language, e.g. one of: en, de.":                  false,
		"Give one of: a, b.":                                false, // a is a parameter
		"For cards, one of: x, y. For banks, one of: z, w.": false,
	} {
		report := lint.Listed(listing(t, takes(fmt.Sprintf(`"a":{"type":"string","description":%q}`, description))))
		if report.Fails(lint.Warning) != closed {
			t.Errorf("%s\n%s", description, report)
		}
	}
	expect(t, lint.Listed(listing(t, takes(`"a":{"type":"string","pattern":"^(ebb|flood)$"}`))), "warning missing-enum"+param)
	expect(t, lint.Listed(listing(t, takes(`"a":{"description":"One of: x, y.","anyOf":[{"type":"string","enum":["x","y"]},{"type":"null"}]}`))))
}

func TestMentions(t *testing.T) {
	for prose, missing := range map[string]bool{
		"Use get_tides first.":                              true,
		"Then call `refresh_token` or the fetch_wind tool.": true,
		"Call get_tide, then get_wind.":                     true,
		"Call get_tide.":                                    false,
		"Use the get_all flag.":                             false,
		"Use get_mode=fast.":                                false,
		"See get_started.md and use read-only.":             false,
		"It is sorted by create_time.":                      false,
		"Use get_forecast.":                                 false, // a prompt
	} {
		l := listing(t, "")
		l.Prompts = []client.Prompt{{Name: "get_forecast", Description: prose}}
		if report := lint.Listed(l); report.Fails(lint.Warning) != missing {
			t.Errorf("%s\n%s", prose, report)
		}
	}
}

func TestTooManyTools(t *testing.T) {
	var tools of
	for i := range 41 {
		tools = append(tools, fmt.Sprintf(`"name":"gauge_%d"`, i))
	}
	expect(t, lint.Listed(listing(t, tools[:40]...)))
	expect(t, lint.Listed(listing(t, tools...)), "warning list-cost tools")
}
