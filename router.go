package lotse

import "slices"

// Group is where a tool is declared: an [App] or a [Router].
type Group interface {
	Add(tool Tool, options ...Option)
}

// Router groups tools under a prefix, a toolset and shared options.
type Router struct {
	app     *App
	parent  *Router
	prefix  string
	options []Option
}

// Router returns a group within this one. Its prefix joins each tool's name
// with an underscore, and is the toolset unless an option names another. Its
// tools inherit the options and middleware of every router above them.
func (r *Router) Router(prefix string, options ...Option) *Router {
	inner := &Router{app: r.app, parent: r, prefix: joinName(r.prefix, prefix)}
	if r.prefix == "" && prefix != "" {
		inner.options = append(inner.options, func(s *settings) {
			if s.toolset == DefaultToolset {
				s.toolset = prefix
			}
		})
	}
	inner.options = append(inner.options, options...)
	return inner
}

// Add declares a tool from runtime values.
func (r *Router) Add(tool Tool, options ...Option) {
	r.app.mustBeOpen()
	tool.Name = joinName(r.prefix, tool.Name)
	r.app.tools = append(r.app.tools, declaredTool{Tool: tool, router: r, options: options})
}

// Use puts middleware in front of the router's tools, also those declared earlier.
func (r *Router) Use(middleware ...Middleware) {
	r.app.mustBeOpen()
	r.options = append(r.options, Use(middleware...))
}

// inherited returns the options of the router and those above it, outermost first.
func (r *Router) inherited() []Option {
	if r == nil {
		return nil
	}
	return slices.Concat(r.parent.inherited(), r.options)
}

func joinName(prefix, name string) string {
	if prefix == "" || name == "" {
		return prefix + name
	}
	return prefix + "_" + name
}
