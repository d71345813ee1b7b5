package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lotse-mcp/lotse/cli"
	"github.com/lotse-mcp/lotse/internal/scaffold"
	"github.com/lotse-mcp/lotse/internal/spell"
)

// vectorFlags names the vector that each flag is for.
var vectorFlags = map[string]string{"lotse": "go", "from": "openapi", "base-url": "openapi", "writes": "openapi", "bind": "openapi"}

// shortened names a folder once, in place of its many files.
func shortened(names []string) []string {
	const few = 8
	if len(names) <= few {
		return names
	}
	short := make([]string, len(names))
	for i, name := range names {
		if folder, _, nested := strings.Cut(name, "/"); nested {
			name = folder + "/"
		}
		short[i] = name
	}
	return slices.Compact(short)
}

func createCommand() *cobra.Command {
	var request scaffold.Request
	var vectorName string
	var binds []string
	vectors := slices.Sorted(maps.Keys(scaffold.Vectors))
	cmd := &cobra.Command{
		Use:   "create DIR",
		Short: "Start a connector that works at once",
		Long:  "Start a connector that works at once. No file is ever overwritten.",
		Example: "  lotse create notes\n  lotse create notes --vector go --lotse path/to/lotse\n" +
			"  lotse create api --vector openapi --from openapi.yaml --base-url https://api.example.com",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return cli.Usagef("create takes one folder")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			vector := scaffold.Vectors[vectorName]
			if vector == nil {
				return cli.Usagef("there is no vector %q. %s", vectorName, spell.Hint(vectorName, vectors))
			}
			for _, flag := range slices.Sorted(maps.Keys(vectorFlags)) {
				if cmd.Flags().Changed(flag) && vectorFlags[flag] != vectorName {
					return cli.Usagef("--%s is only for --vector %s", flag, vectorFlags[flag])
				}
			}
			request.Dir, request.Bind = args[0], map[string]string{}
			for _, pair := range binds {
				name, value, _ := strings.Cut(pair, "=")
				if request.Bind[name] = value; name == "" || value == "" {
					return cli.Usagef("--bind takes NAME=VALUE, not %q", pair)
				}
			}
			project, err := vector(cmd.Context(), request)
			if errors.As(err, new(scaffold.UsageError)) {
				return cli.Usagef("%v", err)
			} else if err != nil {
				return err
			}
			if err := project.Write(request.Dir); err != nil {
				return err
			}
			if project.Report != "" {
				project.Report += "\n"
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%sWrote to %s:\n  %s\n\nNext:\n  %s\n",
				project.Report, request.Dir, strings.Join(shortened(project.Names()), "\n  "), strings.Join(project.Next, "\n  "))
			return err
		},
	}
	cmd.Flags().StringVar(&vectorName, "vector", "vanilla", "what to start from: vanilla (a manifest), go (a module) or openapi (a REST API)")
	cmd.Flags().StringVar(&request.Lotse, "lotse", "", "for go: the `DIR_OR_GIT_URL` of the Lotse module")
	cmd.Flags().StringVar(&request.From, "from", "", "for openapi: the `FILE_OR_URL` of the API's description")
	cmd.Flags().StringVar(&request.BaseURL, "base-url", "", "for openapi: the API's `URL`; the default is the description's")
	cmd.Flags().BoolVar(&request.Writes, "writes", false, "for openapi: also import the operations that change something")
	cmd.Flags().StringArrayVar(&binds, "bind", nil, "for openapi: fix a parameter, as in owner=acme, so that no tool takes it (`NAME=VALUE`, repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("vector", cobra.FixedCompletions(vectors, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}
