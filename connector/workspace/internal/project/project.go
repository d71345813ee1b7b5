// Package project tells an agent in one answer what kind of project a folder holds.
package project

import (
	"context"
	"errors"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/git"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/present"
)

type info struct {
	Path        string     `json:"path"`
	Roots       []string   `json:"roots" rule:"The folders within reach. Relative paths start from the first."`
	Git         *gitInfo   `json:"git,omitempty"`
	Languages   []language `json:"languages"`
	Commands    []command  `json:"commands" rule:"Inferred from these files, and not tried."`
	ReadFirst   []string   `json:"read_first,omitempty"`
	Layout      []string   `json:"layout" rule:"Folders have their number of files. What git ignores is left out."`
	Subprojects []string   `json:"subprojects,omitempty"`
	Note        string     `json:"note,omitempty"`
}

type gitInfo struct {
	Branch    string   `json:"branch,omitempty"`
	Ahead     int      `json:"ahead,omitempty"`
	Behind    int      `json:"behind,omitempty"`
	Operation string   `json:"operation,omitempty"`
	Clean     *bool    `json:"clean,omitempty"`
	Latest    []string `json:"latest,omitempty"`
	Error     string   `json:"error,omitempty"`
}

type infoArgs struct {
	Path string `json:"path" default:"."`
}

// Declare adds project_info.
func Declare(g lotse.Group, rootsOf files.RootsOf) {
	lotse.Query(g, "project_info", "Start here: the allowed folders, git state, languages, build and test commands, and layout.", present.Of[info]("*"),
		func(ctx context.Context, in infoArgs) (info, error) {
			roots, err := rootsOf(ctx)
			if err != nil {
				return info{}, err
			}
			return describe(ctx, roots, in.Path)
		})
}

func describe(ctx context.Context, roots *files.Roots, path string) (info, error) {
	dir, err := roots.Resolve(path)
	if err != nil {
		return info{}, err
	}
	if stat, err := dir.Root.Stat(dir.Rel); err != nil {
		return info{}, files.Explain(dir, err)
	} else if !stat.IsDir() {
		return info{}, fault.New(files.CodeNotAFolder, "%s is no folder.", fault.Quote(path)).WithRecovery("Pass the project's folder.")
	}
	out := info{Path: dir.String(), Git: describeGit(ctx, roots, dir), Commands: commandsOf(dir)}
	for _, root := range roots.All() {
		out.Roots = append(out.Roots, root.Abs())
	}
	return out, out.survey(ctx, dir)
}

const latestCommits = 3

// describeGit keeps a failure to itself, since the rest of the answer still holds.
func describeGit(ctx context.Context, roots *files.Roots, dir files.Path) *gitInfo {
	var status git.Status
	var commits []git.Commit
	repository, err := git.Open(ctx, roots, dir)
	if err == nil {
		status, err = repository.Status(ctx)
	}
	if err == nil {
		commits, err = repository.Latest(ctx, latestCommits)
	}
	switch failure, known := errors.AsType[*fault.Error](err); {
	case known && failure.Code == git.CodeNoRepository:
		return nil
	case known:
		return &gitInfo{Error: failure.Message}
	case err != nil:
		return &gitInfo{Error: "git could not be asked."}
	}
	out := &gitInfo{Branch: status.Branch, Ahead: status.Ahead, Behind: status.Behind, Operation: status.Operation, Clean: &status.Clean}
	for _, c := range commits {
		out.Latest = append(out.Latest, c.Commit+" "+c.Subject)
	}
	return out
}
