package lotse

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/lotse-mcp/lotse/model"
)

// Observation is one call as [Config.Observer] sees it. Its values are shared: do not change them.
type Observation struct {
	Tool   string // "" if there is none of the name asked for
	Caller Caller
	Args   model.Args
	// Raw is what the handler returned, with all that is hidden. For a list it holds the items.
	Raw any
	// Projected is the JSON that the presenter made of it, before any cut.
	Projected []byte
	Result    Result
	Duration  time.Duration
}

// record writes the audit line, which holds no data, and no argument unless it is [Audited].
func (c *invocation) record(ctx context.Context, o outcome, result Result, took time.Duration) {
	verdict := cmp.Or(result.Code, "ok")
	if result.Question != nil {
		verdict = "asked"
	}
	size := len(result.Body)
	for _, file := range result.Files {
		size += len(file.Data)
	}
	attrs := append(c.auditSubject(o.args), slog.String("outcome", verdict))
	if o.failure != nil && o.failure.Applied != "" {
		attrs = append(attrs, slog.String("applied", string(o.failure.Applied)))
	}
	attrs = append(attrs, slog.Float64("ms", float64(took.Microseconds())/1000), slog.Int("bytes", size))
	c.registry.audit.LogAttrs(ctx, slog.LevelInfo, "call", attrs...)

	if observe := c.registry.config.Observer; observe != nil {
		raw := o.raw
		if page, ok := raw.(pager); ok && !isNil(raw) {
			raw = page.untyped().items
		}
		observe(Observation{c.toolName(), c.request.Caller, o.args, raw, o.answer.Projected, result, took})
	}
}

func (c *invocation) recordStart(ctx context.Context) {
	if c.tool.audited != nil {
		c.registry.audit.LogAttrs(ctx, slog.LevelInfo, "start", c.auditSubject(c.args)...)
	}
}

// auditSubject says who called what.
func (c *invocation) auditSubject(args model.Args) []slog.Attr {
	var verb Verb
	var audited []any
	if c.tool != nil {
		verb = c.tool.Verb
		for _, name := range c.tool.audited {
			if value, given := args[name]; given {
				audited = append(audited, slog.Any(name, c.redacted(conceal(c.tool.params.Field(name), value))))
			}
		}
	}
	caller := c.request.Caller
	attrs := append(make([]slog.Attr, 0, 10),
		slog.String("connector", c.registry.Name()),
		slog.String("tool", c.toolName()),
		slog.String("verb", string(verb)),
		slog.String("caller", cmp.Or(caller.ID, "local")))
	if caller.Tenant != "" {
		attrs = append(attrs, slog.String("tenant", caller.Tenant))
	}
	if audited != nil {
		attrs = append(attrs, slog.Group("arguments", audited...))
	}
	return attrs
}

func (c *invocation) redacted(value any) any {
	return model.MapLeaves(value, func(leaf any) any {
		if text, ok := leaf.(string); ok {
			return c.registry.redact(text)
		}
		return leaf
	})
}

// toolName is empty for an unknown tool, whose name is the caller's own text.
func (c *invocation) toolName() string {
	if c.tool == nil {
		return ""
	}
	return c.tool.Name
}
