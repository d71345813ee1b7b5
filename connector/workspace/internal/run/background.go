package run

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/lotse-mcp/lotse/bridge/command"
	"github.com/lotse-mcp/lotse/fault"
)

// stopGrace is longer than that of exec, since a server may have more to put away.
const stopGrace = 2 * time.Second

type handle struct {
	ID     string `json:"id" id:"run"`
	Status string `json:"status"`
}

func (r *runner) start(ctx context.Context, in Launch) (handle, error) {
	spec, err := r.spec(ctx, in)
	if err != nil {
		return handle{}, err
	}
	j := &job{owner: ownerOf(ctx), program: in.Command, args: in.Args, began: time.Now()}
	spec.Stdout, spec.Stderr, spec.Grace = &j.stdout, &j.stderr, stopGrace
	// Not the call's context: the run outlives the call, and must not keep it in memory.
	err = r.jobs.add(j, func() (*command.Process, error) { return command.Start(context.Background(), spec) })
	return handle{ID: j.id, Status: statusRunning}, err
}

type readParams struct {
	ID          string  `json:"id" id:"run"`
	WaitSeconds float64 `json:"wait_seconds,omitempty" min:"0" max:"3600" doc:"Wait this long for the run's end."`
	Until       string  `json:"until,omitempty" doc:"Regex; stop waiting once new output matches."`
	// The pipeline's own `fields` would hide output that was already taken.
	Fields []string `json:"fields,omitempty" enum:"status,stdout,stderr" doc:"Read only these; the rest stays unread."`
}

func (r *runner) read(ctx context.Context, in readParams) (Report, error) {
	j, err := r.jobs.find(ownerOf(ctx), in.ID)
	if err != nil {
		return Report{}, err
	}
	var until *regexp.Regexp
	if in.Until != "" {
		if until, err = regexp.Compile("(?m)" + in.Until); err != nil {
			return Report{}, fault.New(fault.CodeInvalidArguments, "until is no regular expression: %v.", err)
		}
		if in.WaitSeconds == 0 {
			return Report{}, fault.New(fault.CodeInvalidArguments, "until needs wait_seconds, the longest time to wait for it.")
		}
	}
	matched := j.await(ctx, seconds(in.WaitSeconds), until)
	if err := ctx.Err(); err != nil {
		return Report{}, err // nobody would get the output, so it stays
	}
	report := j.report(in.Fields)
	if until != nil && !matched {
		report.note("No new output matched until.")
	}
	return report, nil
}

type stopParams struct {
	ID string `json:"id" id:"run"`
}

func (r *runner) stop(ctx context.Context, in stopParams) (Report, error) {
	j, err := r.jobs.find(ownerOf(ctx), in.ID)
	if err != nil {
		return Report{}, err
	}
	j.process.Stop()
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	return j.report(nil), nil
}

// await returns when the run ends, the time is up, or its unread output matches, and reports the last.
func (j *job) await(ctx context.Context, limit time.Duration, until *regexp.Regexp) (matched bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var searched int64
	for {
		last := j.over() || ctx.Err() != nil
		if unread := j.unread(); until != nil && unread != searched {
			searched = unread
			matched = until.MatchString(j.stdout.Output().String()) || until.MatchString(j.stderr.Output().String())
		}
		if matched || last {
			return matched
		}
		select {
		case <-j.process.Done():
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// report takes the unread output of the named streams, or of both.
func (j *job) report(streams []string) Report {
	// The state comes first, so that a run that is reported as over has no output left to come.
	report := Report{Status: statusRunning, Seconds: rounded(time.Since(j.began))}
	if j.over() {
		result, _ := j.process.Wait() // it has no context, reader or writer that could fail
		report = reportOf(result, j.args)
	}
	take := func(name string, from *command.Buffer) command.Output {
		if len(streams) > 0 && !slices.Contains(streams, name) {
			return command.Output{}
		}
		return from.Take(report.Status == statusRunning)
	}
	report.show(take("stdout", &j.stdout), take("stderr", &j.stderr))
	return report
}
