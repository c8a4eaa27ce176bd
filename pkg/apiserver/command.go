package apiserver

import (
	"fmt"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/component-base/term"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/version"
)

func init() {
	utilruntime.Must(logsapi.AddFeatureGates(utilfeature.DefaultMutableFeatureGate))
}

// NewCommand returns the command that runs the server until its context ends.
func NewCommand() *cobra.Command {
	o := NewOptions()
	root := &cobra.Command{
		Use:     serverName,
		Short:   "Serve Kubeflow TrainJobs as an aggregated API and run them as JobSets",
		Version: version.Get(),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.Generic.ComponentGlobalsRegistry.Set(); err != nil {
				return err
			}
			if err := logsapi.ValidateAndApply(o.Logs, utilfeature.DefaultFeatureGate); err != nil {
				return err
			}
			if err := o.Validate(); err != nil {
				return err
			}
			paceCollector()
			return Run(cmd.Context(), o)
		},
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			_, _ = fmt.Fprintln(cmd.OutOrStdout(), root.Name(), root.Version)
		},
	})

	sections := o.Flags()
	for _, flags := range sections.FlagSets {
		root.Flags().AddFlagSet(flags)
	}
	subcommandHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd == root {
			printHelp(root, sections)
		} else {
			subcommandHelp(cmd, args)
		}
	})
	return root
}

func printHelp(root *cobra.Command, sections cliflag.NamedFlagSets) {
	out := root.OutOrStdout()
	_, _ = fmt.Fprintf(out, "%s.\n\nUsage:\n  %[2]s [flags]\n  %[2]s COMMAND\n\nCommands:\n", root.Short, root.Name())
	for _, sub := range root.Commands() {
		if sub.IsAvailableCommand() {
			_, _ = fmt.Fprintf(out, "  %-14s%s\n", sub.Name(), sub.Short)
		}
	}
	// Zero, for anything but a terminal, means no wrapping.
	columns, _, _ := term.TerminalSize(out)
	cliflag.PrintSections(out, sections, columns)
}
