package serve

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lotse-mcp/lotse"
)

// uncached keeps an answer out of shared caches: it depends on the caller and may change at any time.
var uncached = mcp.Cacheable{CacheScope: "private"}

func listTools(surface *lotse.Surface) *mcp.ListToolsResult {
	return &mcp.ListToolsResult{Cacheable: uncached, Tools: convert(surface.Tools, func(info lotse.ToolInfo) *mcp.Tool {
		tool := &mcp.Tool{
			Name:        info.Name,
			Description: info.Description,
			InputSchema: info.InputSchema,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint:    info.ReadOnly,
				DestructiveHint: new(info.Destructive),
				IdempotentHint:  info.Idempotent,
				OpenWorldHint:   new(info.OpenWorld),
			},
		}
		if info.OutputSchema != nil {
			tool.OutputSchema = info.OutputSchema
		}
		return tool
	})}
}

func listPrompts(surface *lotse.Surface) *mcp.ListPromptsResult {
	return &mcp.ListPromptsResult{Cacheable: uncached, Prompts: convert(surface.Prompts, func(info lotse.PromptInfo) *mcp.Prompt {
		arguments := convert(info.Arguments, func(info lotse.ArgumentInfo) *mcp.PromptArgument {
			return &mcp.PromptArgument{Name: info.Name, Description: info.Description, Required: info.Required}
		})
		return &mcp.Prompt{Name: info.Name, Description: info.Description, Arguments: arguments}
	})}
}

func listResources(surface *lotse.Surface) *mcp.ListResourcesResult {
	return &mcp.ListResourcesResult{Cacheable: uncached, Resources: convert(surface.Resources, func(info lotse.ResourceInfo) *mcp.Resource {
		return &mcp.Resource{URI: info.URI, Name: info.Name, Description: info.Description, MIMEType: info.MediaType}
	})}
}

func listTemplates(surface *lotse.Surface) *mcp.ListResourceTemplatesResult {
	return &mcp.ListResourceTemplatesResult{Cacheable: uncached, ResourceTemplates: convert(surface.Templates, func(info lotse.ResourceInfo) *mcp.ResourceTemplate {
		return &mcp.ResourceTemplate{URITemplate: info.URI, Name: info.Name, Description: info.Description, MIMEType: info.MediaType}
	})}
}

// convert never returns nil, which would be encoded as null.
func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}
