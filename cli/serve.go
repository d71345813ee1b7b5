package cli

import (
	"github.com/spf13/cobra"
)

func (p Program) serveCommand() *cobra.Command {
	flags := newConnectorFlags()
	var address string
	cmd := &cobra.Command{
		Use:   p.usage("serve", "CONNECTOR", ""),
		Short: "Serve the connector on stdio or HTTP",
		Long: `Serve the connector on standard input and output, or with --http on a local port.

` + variablesHelp + `
` + secretVariable + ` sets the key that protects cursors and confirmations.`,
		Example: p.examples("serve CONNECTOR", "serve CONNECTOR --http 127.0.0.1:8080 --read-only"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var path string
			if p.App == nil {
				if len(args) == 0 {
					return Usagef("name a connector: a folder with lotse.yaml, or the file")
				}
				path, args = args[0], args[1:]
			}
			if len(args) > 0 {
				return Usagef("unexpected argument %q", args[0])
			}
			server, err := p.server(path, flags)
			if err != nil {
				return err
			}
			return server.Run(cmd.Context(), address)
		},
	}
	cmd.Flags().AddFlagSet(flags.FlagSet)
	cmd.Flags().StringVar(&address, "http", "", "serve /mcp on this loopback `address`; port 0 picks a free one")
	return cmd
}
