package merge

import (
	"slices"

	"github.com/lotse-mcp/lotse/manifest"
)

// rowsOf returns the model of a table's rows.
func (c *connector) rowsOf(t *manifest.Table) shape {
	if p := c.presenters.get(t.Returns); p != nil {
		return c.shape(p.Model)
	}
	return c.shape("")
}

// tableModels names the models of all tables. A table is followed by its model, as the user may have renamed it.
func (c *connector) tableModels() (names []string) {
	for _, name := range c.tables.names {
		names = added(names, c.rowsOf(c.tables.get(name)).name)
	}
	return names
}

// dropTables removes what the database no longer has, edited or not, since every query of it would fail.
func (m *merger) dropTables() {
	present := m.theirs.tableModels()
	gone := without(m.base.tableModels(), func(name string) bool { return slices.Contains(present, name) })
	for _, name := range m.ours.tables.names {
		ours, base := m.ours.tables.get(name), m.base.tables.get(name)
		rows := m.ours.rowsOf(ours).name
		if !slices.Contains(gone, rows) {
			continue
		}
		// Without the user's own tenant, the other tables could be open to all.
		if ours.Tenant != "" && (base == nil || base.Tenant == "") {
			m.conflict("tables."+name, theyRemoved)
			continue
		}
		m.merged.tables.remove(name)
		m.merged.presenters.remove(ours.Returns)
		m.merged.models.remove(rows)
		m.forget("tables."+name, "presenters."+ours.Returns, "models."+rows)
	}
}

// forget takes back the reports of edits that were not kept after all.
func (m *merger) forget(paths ...string) {
	for _, path := range paths {
		m.changes.Kept = without(m.changes.Kept, func(line string) bool { return line == path+": "+theyRemoved })
	}
}

// successors links the model of each dropped table to those of new ones that may be the same under another name.
func (m *merger) successors() (links []link) {
	l := &linker{base: m.base, other: m.theirs}
	fresh := without(m.theirs.tableModels(), m.base.models.has)
	for _, from := range without(m.base.tableModels(), m.theirs.models.has) {
		for _, to := range fresh {
			if l.alike(link{from, to}) {
				links = append(links, link{from, to})
			}
		}
	}
	return links
}

// settleTables keeps out what the import brings for tables and fields that the manifest lacks.
func (m *merger) settleTables() {
	for _, name := range slices.Clone(m.merged.tables.names) {
		if !m.ours.tables.has(name) && m.merged.rowsOf(m.merged.tables.get(name)).fields == nil {
			m.merged.tables.remove(name)
			m.leftOut("tables."+name, "you took away what it would show")
		}
	}
	for _, name := range m.merged.tables.names {
		t := m.merged.tables.get(name)
		rows := m.merged.rowsOf(t)
		t.Columns = without(t.Columns, func(e manifest.Entry[manifest.TableColumn]) bool { return m.lacks(rows, e.Name) })
		if slices.ContainsFunc(t.Key, func(field string) bool { return m.lacks(rows, field) }) {
			t.Key, t.Deletable, rows.model.Fillable = nil, false, manifest.Fillable{Filter: rows.model.Fillable.Filter}
			m.leftOut("tables."+name+".key", "a column of it is undeclared or gone, so the table cannot be written")
		}
		t.Relations = without(t.Relations, func(e manifest.Entry[manifest.Relation]) bool { return !m.canRelate(name, e) })
		for _, list := range []*[]string{&rows.model.Fillable.Create, &rows.model.Fillable.Update} {
			*list = without(*list, func(field string) bool {
				f := rows.fields.Get(field)
				return slices.Contains(rows.model.Guarded, field) || f != nil && f.Guarded
			})
		}
	}
}

// lacks is false for a name that no import ever had, which is the check's to report.
func (m *merger) lacks(s shape, field string) bool {
	return s.fields.Get(field) == nil && (m.base.shape(s.name).fields.Get(field) != nil || m.theirs.shape(s.name).fields.Get(field) != nil)
}

func (m *merger) canRelate(table string, e manifest.Entry[manifest.Relation]) bool {
	r, ours := e.Value, m.ours.tables.get(table)
	if !m.merged.tables.has(r.Table) {
		return !m.base.tables.has(r.Table) && !m.theirs.tables.has(r.Table) && !m.ours.tables.has(r.Table)
	}
	near, far := m.merged.rowsOf(m.merged.tables.get(table)), m.merged.rowsOf(m.merged.tables.get(r.Table))
	if r.Through != nil {
		return !slices.ContainsFunc(r.By, func(by manifest.Entry[string]) bool { return m.lacks(near, by.Name) }) &&
			!slices.ContainsFunc(r.Through.By, func(by manifest.Entry[string]) bool { return m.lacks(far, by.Value) })
	}
	for _, by := range r.By {
		if m.lacks(near, by.Name) || m.lacks(far, by.Value) {
			return false
		}
		if ours != nil && ours.Relations.Get(e.Name) != nil || near.hides(by.Name) == far.hides(by.Value) && near.mask(by.Name) == far.mask(by.Value) {
			continue
		}
		if m.leftOut("tables."+table+".relations."+e.Name, "it joins a column that you hid or masked"); ours == nil {
			m.unshow(near.name, by.Name) // it holds the same values
		}
		return false
	}
	return true
}

func (m *merger) reportTables() {
	m.changes.TablesAdded = without(m.merged.tables.names, m.ours.tables.has)
	m.changes.TablesRemoved = without(m.ours.tables.names, m.merged.tables.has)
	m.changes.Unbound = without(m.merged.tables.names, func(name string) bool {
		return !m.ours.tables.has(name) || m.ours.tables.get(name).Tenant == "" || m.merged.tables.get(name).Tenant != ""
	})
}
