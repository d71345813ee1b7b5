package cli

import (
	"github.com/spf13/cobra"

	"github.com/lotse-mcp/lotse"
)

func (p Program) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     p.usage("serve", "CONNECTOR", ""),
		Short:   "Serve the connector on stdio or HTTP",
		Long:    "Serve the connector on standard input and output, or with --http on a local port.",
		Example: p.examples("serve CONNECTOR", "serve CONNECTOR --http 127.0.0.1:8080 --read-only"),
	}
	Serving(cmd, func(start Start) (*lotse.App, error) {
		path, args := "", start.Args
		if p.App == nil {
			if len(args) == 0 {
				return nil, Usagef("name a connector: a folder with lotse.yaml, or the file")
			}
			path, args = args[0], args[1:]
		}
		if len(args) > 0 {
			return nil, Usagef("unexpected argument %q", args[0])
		}
		return p.app(path, false)
	})
	cmd.Long += "\n" + secretVariable + " sets the key that protects cursors and confirmations."
	return cmd
}

// Start is what a command of [Serving] was started with.
type Start struct {
	Args     []string
	OverHTTP bool
	// Config is what the flags say. It may still be changed.
	Config *lotse.Config
}

// Serving makes cmd serve the connector that build returns, with the flags of the command serve.
func Serving(cmd *cobra.Command, build func(Start) (*lotse.App, error)) *cobra.Command {
	flags := newConnectorFlags()
	var address string
	cmd.Flags().AddFlagSet(flags.FlagSet)
	cmd.Flags().StringVar(&address, "http", "", "serve /mcp on this loopback `address`; port 0 picks a free one")
	cmd.Long += "\n\n" + variablesHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		app, err := build(Start{Args: args, OverHTTP: address != "", Config: &flags.config})
		if err != nil {
			return err
		}
		server, err := flags.server(app)
		if err != nil {
			return err
		}
		return server.Run(cmd.Context(), address)
	}
	return cmd
}
