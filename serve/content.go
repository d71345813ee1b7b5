package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/fault"
	"github.com/lotse-mcp/lotse/model"
)

// codeLegacyResourceNotFound became plain invalid params in the modern era.
const codeLegacyResourceNotFound = -32002

// tagged starts the results for which the SDK sets the type only inside its own handlers.
type tagged struct {
	mcp.ResultBase
	ResultType string `json:"resultType,omitempty"`
}

func completeFor(from origin) tagged {
	if from.modern {
		return tagged{ResultType: "complete"}
	}
	return tagged{}
}

type block struct {
	Type      string    `json:"type"`
	Text      *string   `json:"text,omitempty"`
	Data      []byte    `json:"data,omitzero"`
	MediaType string    `json:"mimeType,omitempty"`
	Resource  *contents `json:"resource,omitempty"`
}

// contents has either Text or Blob, even if it is empty.
type contents struct {
	URI       string  `json:"uri"`
	MediaType string  `json:"mimeType,omitempty"`
	Text      *string `json:"text,omitempty"`
	Blob      []byte  `json:"blob,omitzero"`
}

func textBlock(text string) block { return block{Type: "text", Text: &text} }

func fileBlock(file model.File) block {
	if kind, _, _ := strings.Cut(file.MediaType, "/"); kind == "image" || kind == "audio" {
		return block{Type: kind, MediaType: file.MediaType, Data: nonNil(file.Data)}
	}
	uri := "attachment:///" + url.PathEscape(cmp.Or(file.Name, "file"))
	return block{Type: "resource", Resource: new(fileContents(uri, file))}
}

// fileContents sends text as text, since a model cannot read base64.
func fileContents(uri string, file model.File) contents {
	if isText(file.MediaType) && utf8.Valid(file.Data) {
		return contents{URI: uri, MediaType: file.MediaType, Text: new(string(file.Data))}
	}
	return contents{URI: uri, MediaType: file.MediaType, Blob: nonNil(file.Data)}
}

func isText(mediaType string) bool {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}

func nonNil[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

type promptResult struct {
	tagged
	Messages []promptMessage `json:"messages"`
}

type promptMessage struct {
	Role    string `json:"role"`
	Content block  `json:"content"`
}

func getPrompt(ctx context.Context, reg *lotse.Registry, from origin, params *mcp.GetPromptParams) (mcp.Result, error) {
	content, err := reg.Prompt(ctx, from.caller, params.Name, params.Arguments)
	if err != nil {
		return nil, protocolError(err)
	}
	var blocks []block
	if content.Text != "" {
		blocks = append(blocks, textBlock(content.Text))
	}
	blocks = append(blocks, convert(content.Files, fileBlock)...)
	messages := convert(blocks, func(b block) promptMessage { return promptMessage{Role: "user", Content: b} })
	return &promptResult{tagged: completeFor(from), Messages: messages}, nil
}

type resourceResult struct {
	tagged
	mcp.Cacheable
	Contents []contents `json:"contents"`
}

func readResource(ctx context.Context, reg *lotse.Registry, from origin, uri string) (mcp.Result, error) {
	content, err := reg.ReadResource(ctx, from.caller, uri)
	if err != nil {
		refusal := protocolError(err)
		if codeOf(err) == lotse.CodeUnknownResource {
			refusal.Data, _ = json.Marshal(map[string]string{"uri": uri}) // strings always encode
			if !from.modern {
				refusal.Code = codeLegacyResourceNotFound
			}
		}
		return nil, refusal
	}
	result := &resourceResult{tagged: completeFor(from), Cacheable: uncached}
	if content.Text != "" || len(content.Files) == 0 {
		result.Contents = append(result.Contents, contents{URI: uri, MediaType: content.MediaType, Text: &content.Text})
	}
	for _, file := range content.Files {
		result.Contents = append(result.Contents, fileContents(uri, file))
	}
	return result, nil
}

func complete(ctx context.Context, reg *lotse.Registry, from origin, params *mcp.CompleteParams) (mcp.Result, error) {
	if params.Ref == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: `The request has no "ref".`}
	}
	suggest, subject := reg.CompletePrompt, params.Ref.Name
	if params.Ref.Type == "ref/resource" {
		suggest, subject = reg.CompleteResource, params.Ref.URI
	}
	completion, err := suggest(ctx, from.caller, subject, params.Argument.Name, params.Argument.Value)
	if err != nil {
		return nil, protocolError(err)
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: nonNil(completion.Values), HasMore: completion.HasMore}}, nil
}

// protocolError converts an error of the registry, whose text is safe to send.
func protocolError(err error) *jsonrpc.Error {
	if codeOf(err) == fault.CodeInternal {
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
}

func codeOf(err error) string {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure.Code
	}
	return fault.CodeInternal
}
