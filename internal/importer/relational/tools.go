package relational

import "github.com/lotse-mcp/lotse/manifest"

const instruction = "Call describe first: it names the tables, columns and relations that the other tools take."

var descriptions = map[manifest.TableJob]string{
	manifest.JobDescribe: "List the tables with their columns and relations. Call this first.",
	manifest.JobQuery:    "Read rows of a table, with filters, fields of related tables, groups and aggregates.",
	manifest.JobGet:      "Read one row by its key.",
	manifest.JobInsert:   "Add rows to a table.",
	manifest.JobUpdate:   "Change the rows that an id or a condition picks.",
	manifest.JobDelete:   "Delete the rows that an id or a condition picks.",
	manifest.JobSQL:      "Run one read-only SELECT, for what query cannot express.",
}

func tools(o Options) (all manifest.Map[manifest.Tool]) {
	add := func(invalidates []string, jobs ...manifest.TableJob) {
		for _, job := range jobs {
			all.Set(string(job), manifest.Tool{Verb: job.Verb(), Description: descriptions[job], Tables: job, Settings: manifest.Settings{Invalidates: invalidates}})
		}
	}
	add(nil, manifest.JobDescribe, manifest.JobQuery, manifest.JobGet)
	reads := []string{string(manifest.JobQuery), string(manifest.JobGet)}
	if o.SQL {
		add(nil, manifest.JobSQL)
		reads = append(reads, string(manifest.JobSQL))
	}
	if o.Writes {
		add(reads, manifest.JobInsert, manifest.JobUpdate, manifest.JobDelete)
	}
	return all
}
