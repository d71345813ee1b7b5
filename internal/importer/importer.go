// Package importer holds what the importers share: how a generated manifest is
// laid out in files, checked, reported on and updated.
package importer

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/internal/spell"
	"github.com/lotse-mcp/lotse/manifest"
	"github.com/lotse-mcp/lotse/model"
)

// Result is a generated manifest.
type Result struct {
	Files  []File // lotse.yaml first
	Report Report
}

// File is one file of a manifest, under a slash-separated name.
type File struct {
	Name string
	Data []byte
}

// Group is one toolset, with the models and presenters that go beside it.
type Group struct {
	Toolset    string
	Tools      manifest.Map[manifest.Tool]
	Models     manifest.Map[manifest.Model]
	Presenters manifest.Map[manifest.Presenter]
}

// maxToolsInOneFile is where a manifest is split into files by toolset.
const maxToolsInOneFile = 40

// Assemble lays a manifest out in files and checks that it starts. It completes the report with the sizes.
func Assemble(doc *manifest.Document, groups []Group, report Report) (*Result, error) {
	result := &Result{Report: report}
	result.Report.Toolsets = len(groups)
	var failures []error
	add := func(name, schema string, data []byte, err error) {
		data = append([]byte("# yaml-language-server: $schema="+schema+"\n"), data...)
		result.Files, failures = append(result.Files, File{name, data}), append(failures, err)
	}
	for _, g := range groups {
		router := manifest.Entry[manifest.Router]{Name: g.Toolset, Value: manifest.Router{
			Prefix: new(""), Settings: manifest.Settings{Toolset: g.Toolset}, Tools: g.Tools,
		}}
		if report.Tools <= maxToolsInOneFile {
			doc.Routers, doc.Models, doc.Presenters = append(doc.Routers, router), append(doc.Models, g.Models...), append(doc.Presenters, g.Presenters...)
			continue
		}
		data, err := manifest.Marshal(&manifest.Part{Routers: manifest.Map[manifest.Router]{router}, Models: g.Models, Presenters: g.Presenters})
		add("toolsets/"+g.Toolset+".yaml", "../"+manifest.SchemaFileName+"#/$defs/Part", data, err)
		doc.Include = []string{"toolsets/*.yaml"}
	}
	data, err := manifest.Marshal(doc)
	add(manifest.FileName, manifest.SchemaFileName, data, err)
	slices.SortFunc(result.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	result.Report.Cost, err = Check(result.Files)
	return result, err
}

// Cost is the size of a connector's tool definitions, in bytes.
type Cost struct {
	Listed, All int
	// Searched says that the tools are too many to list, and are found by search.
	Searched bool
}

// Check loads a manifest without its environment. The error lists its mistakes.
func Check(files []File) (Cost, error) {
	dir, err := os.MkdirTemp("", "lotse-import-")
	if err != nil {
		return Cost{}, err
	}
	defer os.RemoveAll(dir)
	return checkIn(dir, files)
}

// CheckAs is [Check] for files that are meant for a folder. The mistakes name them as if they were there.
func CheckAs(folder string, files []File) error {
	dir, err := os.MkdirTemp("", "lotse-import-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := checkIn(dir, files); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), dir, filepath.Clean(folder)))
	}
	return nil
}

func checkIn(dir string, files []File) (Cost, error) {
	for _, file := range files {
		path := filepath.Join(dir, filepath.FromSlash(file.Name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Data, 0o600)); err != nil {
			return Cost{}, err
		}
	}
	app, err := manifest.Load(dir, manifest.Options{Offline: true})
	if err != nil {
		return Cost{}, err
	}
	var cost Cost
	for exposure, size := range map[lotse.Exposure]*int{"": &cost.Listed, lotse.Direct: &cost.All} {
		registry, err := app.Freeze(lotse.Config{Exposure: exposure, Audit: io.Discard, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			return Cost{}, err
		}
		defer registry.Close(context.Background())
		for _, tool := range registry.Surface(lotse.Caller{}).Tools {
			*size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
		}
	}
	cost.Searched = cost.Listed != cost.All
	return cost, nil
}

// FirstMistake returns the first mistake in an error from [Check], without its place in a passing file.
func FirstMistake(err error) error {
	if mistake, ok := errors.AsType[model.Mistake](err); ok {
		return errors.New(mistake.Message)
	}
	return err
}

// VariableName returns the name of a connector's environment variable, such as BILLING_TOKEN.
func VariableName(connector, suffix string) string {
	name := strings.ToUpper(strings.Join(spell.Words(connector+" "+suffix), "_"))
	if name[0] <= '9' {
		return "API_" + name
	}
	return name
}
