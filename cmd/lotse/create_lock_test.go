package main

import (
	"os"
	"testing"
)

func TestANewConnectorMatchesItsLock(t *testing.T) {
	w := newWorkshop(t)
	w.importPets()
	w.lotse(0, "create", "notes")
	for _, dir := range []string{"api", "notes"} {
		w.changesNothing(0, "up to date", "lock", dir, "--check")
		w.has(w.read(dir+"/lotse.ci.yml"), `"`+dir+` lock"`, "--check")
	}
	w.must(os.Mkdir(w.path("taken"), 0o700))
	w.write("taken/lotse.lock", "mine")
	w.changesNothing(1, "already has lotse.lock", "create", "taken")
}

func TestAnUpdateLeavesTheLockToAPerson(t *testing.T) {
	w := newWorkshop(t)
	w.importPets()
	w.changePets()
	w.has(w.lotse(0, "create", "api", "--update"), "exposure", "To accept them: lotse lock api")
	w.changesNothing(1, "tool get_newest: added", "lock", "api", "--check")
	w.lotse(0, "lock", "api")
	w.lacks(w.lotse(0, "create", "api", "--update"), "To accept")
}
