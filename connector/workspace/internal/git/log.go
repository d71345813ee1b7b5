package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lotse-mcp/lotse"
)

// Commit leaves out the author's address.
type Commit struct {
	Commit  string `json:"commit"`
	Date    string `json:"date"`
	Author  string `json:"author"`
	Refs    string `json:"refs,omitempty"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
}

type logArgs struct {
	Path     string `json:"path" default:"."`
	Revision string `json:"revision,omitempty" doc:"Such as main or v1..HEAD."`
	Author   string `json:"author,omitempty"`
	Message  string `json:"message,omitempty" doc:"Text to find."`
	Since    string `json:"since,omitempty" format:"date"`
}

// The token holds the commits that the first page started from, so that new ones shift nothing.
func (t tools) log(ctx context.Context, in logArgs, at lotse.Cursor) (page lotse.Page[Commit], err error) {
	r, err := t.open(ctx, in.Path)
	if err != nil {
		return page, err
	}
	var skip int
	var revisions string
	if at.Token != "" {
		_, err = fmt.Sscan(at.Token, &skip, &revisions)
	} else {
		revisions, err = r.history(ctx, in.Revision)
	}
	if err != nil || revisions == "" {
		return page, err
	}
	options := []string{"--skip=" + strconv.Itoa(skip), "--fixed-strings", "--regexp-ignore-case", revisions}
	for option, value := range map[string]string{"--author=": in.Author, "--grep=": in.Message} {
		if value != "" {
			options = append(options, option+value)
		}
	}
	if in.Since != "" {
		options = append(options, "--since="+in.Since+" 00:00:00") // without a time, git takes the present one
	}
	page.Items, err = r.commits(ctx, at.Limit+1, options...)
	if err == nil && len(page.Items) == 0 {
		return page, r.mustExist()
	}
	page.After = func(i int) string { return fmt.Sprint(skip+i+1, " ", revisions) }
	if len(page.Items) > at.Limit {
		page.Items, page.Next = page.Items[:at.Limit], page.After(at.Limit-1)
	}
	return page, err
}

// history resolves a revision or a range. It is "" before the first commit.
func (r *Repository) history(ctx context.Context, revisions string) (string, error) {
	if revisions == "" {
		return r.lookUp(ctx, "HEAD")
	}
	from, dots, to, err := r.bounds(ctx, revisions)
	return from + dots + to, err
}

// Latest returns the last commits.
func (r *Repository) Latest(ctx context.Context, count int) ([]Commit, error) {
	head, err := r.lookUp(ctx, "HEAD")
	if head == "" {
		return nil, err
	}
	return r.commits(ctx, count, head)
}

func (r *Repository) commits(ctx context.Context, count int, options ...string) ([]Commit, error) {
	args := slices.Concat([]string{
		"log", "-z", "--max-count=" + strconv.Itoa(count), "--format=%H%x00%aI%x00%aN%x00%D%x00%s%x00%b", "--decorate=short", "--encoding=UTF-8", "--no-color", "--no-notes",
	}, options, []string{"--"})
	if r.scope != "." { // any path would leave out merges and empty commits
		args = append(args, r.scope)
	}
	output, err := r.run(ctx, args...)
	var commits []Commit
	for f := range slices.Chunk(records(output), 6) {
		if len(f) < 6 || len(f[0]) < shortHash {
			return nil, fmt.Errorf("git log has the entry %.100q", f)
		}
		commits = append(commits, Commit{f[0][:shortHash], f[1], f[2], f[3], f[4], strings.TrimSpace(f[5])})
	}
	return commits, err
}
