package migrate

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

// Command returns "migrate" with its subcommands.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "migrate",
		Short: "Move in from Kubeflow Trainer, without restarting a pod",
		Long: `Move the TrainJobs and runtimes of Kubeflow Trainer v2.2 to v2.4 into the store,
with their UIDs, and delete Trainer's CRDs. No pod restarts. Without --execute
it prints its plan and changes nothing. It can be interrupted and run again.

Afterwards start the server and run "migrate finish". See docs/migration.md.`,
		Args: cobra.NoArgs,
	}
	execute := executeFlag(command)
	exportPath := command.Flags().String("export", "", "File to save Trainer's objects in first. Defaults to trainer-export.json in the snapshot directory.")
	command.AddCommand(finishCommand(), reverseCommand(), exportCommand())
	return recovery.WithTarget(command, running(func(ctx context.Context, m *migration) error {
		if *exportPath == "" {
			*exportPath = filepath.Join(string(m.Store.Snapshots()), "trainer-export.json")
		}
		return m.forward(ctx, *execute, *exportPath)
	}))
}

func finishCommand() *cobra.Command {
	return recovery.WithHost(&cobra.Command{
		Use:   "finish",
		Short: "Give the migrated jobs their JobSets and Workloads back, once the server runs",
		Args:  cobra.NoArgs,
	}, running(func(ctx context.Context, m *migration) error { return m.finish(ctx) }))
}

func reverseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "reverse",
		Short: "Give the jobs back to Kubeflow Trainer, from any point of a migration",
		Long: `Give the jobs back to Kubeflow Trainer, from any point of a migration or after it.
Stop the server first. No pod restarts, but jobs that have to be created again get
new UIDs. Without --execute it prints its plan and changes nothing.`,
		Args: cobra.NoArgs,
	}
	execute := executeFlag(command)
	return recovery.WithTarget(command, running(func(ctx context.Context, m *migration) error { return m.reverse(ctx, *execute) }))
}

func exportCommand() *cobra.Command {
	return recovery.WithHost(&cobra.Command{
		Use:   "export",
		Short: "Print Trainer's CRDs, objects and runtime snapshots as a List",
		Args:  cobra.NoArgs,
	}, running(func(ctx context.Context, m *migration) error {
		found, err := m.survey(ctx)
		if err != nil {
			return err
		}
		return found.export(m.Progress)
	}))
}

func executeFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("execute", false, "Take the steps, instead of only printing them.")
}

func running(run func(context.Context, *migration) error) recovery.TargetFunc {
	return func(command *cobra.Command, _ []string, target recovery.Target) error {
		m, err := open(command.Context(), target)
		if err != nil {
			return err
		}
		return run(command.Context(), m)
	}
}
