package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// Status is the state of a work tree.
type Status struct {
	Branch    string   `json:"branch,omitempty"`
	Commit    string   `json:"commit,omitempty"`
	Upstream  string   `json:"upstream,omitempty"`
	Ahead     int      `json:"ahead,omitempty"`
	Behind    int      `json:"behind,omitempty" rule:"As of the last fetch."`
	Operation string   `json:"operation,omitempty" rule:"It was begun, and is not finished."`
	Clean     bool     `json:"clean"`
	Conflicts []string `json:"conflicts,omitempty"`
	Staged    []Change `json:"staged,omitempty"`
	Unstaged  []Change `json:"unstaged,omitempty"`
	Untracked []string `json:"untracked,omitempty"`
	Note      string   `json:"note,omitempty"`
}

// Change is what happened to one file.
type Change struct {
	Path   string `json:"path"`
	Change string `json:"change"`
	From   string `json:"from,omitempty"`
}

var changeNames = map[byte]string{'M': "modified", 'T': "type changed", 'A': "added", 'D': "deleted", 'R': "renamed", 'C': "copied", 'U': "conflict"}

// shortHash leaves a hash unique in the largest repositories.
const shortHash = 12

type statusArgs struct {
	Path string `json:"path" default:"."`
}

func (t tools) status(ctx context.Context, in statusArgs) (Status, error) {
	r, err := t.open(ctx, in.Path)
	if err != nil {
		return Status{}, err
	}
	status, err := r.Status(ctx)
	if err == nil && status.Clean {
		err = r.mustExist()
	}
	return status, err
}

// Status does not look into submodules, which have settings of their own.
func (r *Repository) Status(ctx context.Context) (Status, error) {
	output, err := r.run(ctx, "status", "--porcelain=v2", "-z", "--branch", "--ahead-behind", "--untracked-files=normal", "--ignore-submodules=dirty", "--", r.scope)
	if err != nil {
		return Status{}, err
	}
	s := Status{Clean: true}
	for lines := records(output); len(lines) > 0; lines = lines[1:] {
		kind, rest, _ := strings.Cut(lines[0], " ")
		s.Clean = s.Clean && kind == "#"
		switch kind {
		case "#":
			s.readHeader(rest)
		case "?":
			s.Untracked = append(s.Untracked, r.shown(rest))
		case "u":
			s.Conflicts = append(s.Conflicts, r.shown(after(rest, 9)))
		case "1":
			s.add(rest, r.shown(after(rest, 7)), "")
		case "2":
			lines = lines[1:]
			s.add(rest, r.shown(after(rest, 8)), r.shown(lines[0]))
		}
	}
	if r.hasFilters && s.Unstaged != nil {
		s.Note = "Filters such as Git LFS were not run, so a file that has one may only seem modified."
	}
	s.Operation, err = r.operation(ctx)
	return s, err
}

// after returns what follows so many words.
func after(line string, words int) string {
	parts := strings.SplitN(line, " ", words+1)
	return parts[len(parts)-1]
}

func (s *Status) readHeader(line string) {
	switch name, value, _ := strings.Cut(line, " "); {
	case name == "branch.oid" && value != "(initial)":
		s.Commit = value[:shortHash]
	case name == "branch.head" && value != "(detached)":
		s.Branch = value
	case name == "branch.upstream":
		s.Upstream = value
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // it is "+? -?" where git cannot tell
	}
}

// add takes a line whose first letter is about the index, and whose second is about the work tree.
func (s *Status) add(line, path, from string) {
	for i, list := range []*[]Change{&s.Staged, &s.Unstaged} {
		switch letter := line[i]; letter {
		case '.':
		case 'R', 'C':
			*list = append(*list, Change{path, changeNames[letter], from})
		default:
			*list = append(*list, Change{Path: path, Change: changeNames[letter]})
		}
	}
}

// markers are the files by which git remembers an unfinished operation.
var markers = [][2]string{
	{"rebase-apply/applying", "am"}, {"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
}

func (r *Repository) operation(ctx context.Context) (string, error) {
	dir, err := r.gitDir(ctx)
	for _, marker := range markers {
		if err == nil && exists(filepath.Join(dir, marker[0])) {
			return marker[1], nil
		}
	}
	return "", err
}
