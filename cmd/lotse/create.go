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

func createCommand() *cobra.Command {
	var request scaffold.Request
	var vectorName string
	vectors := slices.Sorted(maps.Keys(scaffold.Vectors))
	cmd := &cobra.Command{
		Use:     "create DIR",
		Short:   "Start a connector that works at once",
		Long:    "Start a connector that works at once. No file is ever overwritten.",
		Example: "  lotse create notes\n  lotse create notes --vector go --lotse path/to/lotse",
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
			request.Dir = args[0]
			project, err := vector(cmd.Context(), request)
			if errors.As(err, new(scaffold.UsageError)) {
				return cli.Usagef("%v", err)
			} else if err != nil {
				return err
			}
			if err := project.Write(request.Dir); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote to %s:\n  %s\n\nNext:\n  %s\n",
				request.Dir, strings.Join(project.Names(), "\n  "), strings.Join(project.Next, "\n  "))
			return err
		},
	}
	cmd.Flags().StringVar(&vectorName, "vector", "vanilla", "what to start from: vanilla (a manifest) or go (a module)")
	cmd.Flags().StringVar(&request.Lotse, "lotse", "", "for go: the `DIR_OR_GIT_URL` of the Lotse module")
	_ = cmd.RegisterFlagCompletionFunc("vector", cobra.FixedCompletions(vectors, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}
