package scaffold

import (
	"bytes"
	"embed"
	"path"
	"strings"
)

// The suffix .tmpl keeps git and the go command from taking these files for the repository's own.
//
//go:embed all:templates
var templates embed.FS

// render returns the files of one folder of templates, with the connector's name for {{name}}.
func render(folder, name string) ([]File, error) {
	folder = path.Join("templates", folder)
	entries, err := templates.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		data, err := templates.ReadFile(path.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, File{strings.TrimSuffix(entry.Name(), ".tmpl"), bytes.ReplaceAll(data, []byte("{{name}}"), []byte(name))})
	}
	return files, nil
}
