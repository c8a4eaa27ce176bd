package recovery

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// Commands returns the subcommands that save and replace the store.
func Commands() []*cobra.Command {
	return []*cobra.Command{backupCommand(), snapshotsCommand(), restoreCommand(), startAfreshCommand(), standbyCommand()}
}

// WithStore gives a command the flags that locate the store. Each also has an
// environment variable, TRAINJOB_DATA_DIR for --data-dir, which the chart sets
// so that commands run with "kubectl exec" need no flags.
func WithStore(command *cobra.Command, run func(command *cobra.Command, args []string, options store.Options) error) *cobra.Command {
	options := store.NewOptions(install.StorageCodec())
	options.AddLocationFlags(command.Flags())
	command.SilenceUsage = true
	command.RunE = func(command *cobra.Command, args []string) error {
		var errs []error
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			variable := "TRAINJOB_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if value, set := os.LookupEnv(variable); set && !flag.Changed {
				if err := flag.Value.Set(value); err != nil {
					errs = append(errs, fmt.Errorf("%s: %w", variable, err))
				}
			}
		})
		if err := errors.Join(append(errs, options.Validate()...)...); err != nil {
			return err
		}
		if options.Snapshots() == "" {
			options.SnapshotDir = "."
		}
		return run(command, args, options)
	}
	return command
}

// TargetFunc is the body of a command that works on an installation.
type TargetFunc func(command *cobra.Command, args []string, target Target) error

// WithHost gives a command the flags that locate the host. Its Target has no store.
func WithHost(command *cobra.Command, run TargetFunc) *cobra.Command {
	kubeconfig := clientcmd.NewDefaultClientConfigLoadingRules()
	command.Flags().StringVar(&kubeconfig.ExplicitPath, "kubeconfig", "", "Kubeconfig of the host cluster. Defaults to kubectl's, or to the pod's own credentials.")
	namespace := command.Flags().String("namespace", "kubeflow-system", "Namespace that the server is installed in.")
	command.SilenceUsage = true
	command.RunE = func(command *cobra.Command, args []string) error {
		host, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfig, &clientcmd.ConfigOverrides{}).ClientConfig()
		if err != nil {
			return err
		}
		host.QPS = -1
		return run(command, args, Target{Host: host, Namespace: *namespace, Progress: command.OutOrStdout()})
	}
	return command
}

// WithTarget is WithStore and WithHost together.
func WithTarget(command *cobra.Command, run TargetFunc) *cobra.Command {
	var located store.Options
	withHost := WithHost(command, func(command *cobra.Command, args []string, target Target) error {
		target.Store = located
		return run(command, args, target)
	}).RunE
	return WithStore(command, func(command *cobra.Command, args []string, options store.Options) error {
		located = options
		return withHost(command, args)
	})
}

func backupCommand() *cobra.Command {
	return WithStore(&cobra.Command{
		Use:   "backup [FILE]",
		Short: "Take a snapshot of the store",
		Long: `Take a consistent snapshot of the store, whether or not the server is running.
FILE is where to write it, or - for standard output. Without FILE it goes into
the snapshot directory, where retention leaves it alone.`,
		Args: cobra.MaximumNArgs(1),
	}, func(command *cobra.Command, args []string, options store.Options) (err error) {
		write := func(w io.Writer) error { return store.Backup(command.Context(), options, w) }
		var path string
		switch {
		case len(args) == 0:
			path, err = options.Snapshots().Save("manual", write)
		case args[0] == "-":
			return write(command.OutOrStdout())
		default:
			path, err = args[0], store.SaveFile(args[0], write)
		}
		if err == nil {
			fmt.Fprintf(command.OutOrStdout(), "Saved %s.\n", path)
		}
		return err
	})
}

func snapshotsCommand() *cobra.Command {
	return WithStore(&cobra.Command{
		Use:   "snapshots [NAME]",
		Short: "List the snapshot directory, or copy one snapshot to standard output",
		Args:  cobra.MaximumNArgs(1),
	}, func(command *cobra.Command, args []string, options store.Options) error {
		if len(args) == 1 {
			file, err := openNamed(args[0], options.Snapshots())
			if err != nil {
				return err
			}
			defer file.Close()
			_, err = store.VerifySnapshot(io.TeeReader(file, command.OutOrStdout()))
			return err
		}
		files, err := options.Snapshots().List()
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 3, ' ', 0)
		fmt.Fprintln(table, "NAME\tTAKEN\tOBJECTS\tBYTES\tSTORE\tCHECKPOINT")
		for _, file := range files {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\t%d\n", filepath.Base(file.Path), file.Taken.Format(time.RFC3339),
				file.Objects, file.Size, file.Position.ID, file.Position.Checkpoint)
		}
		return table.Flush()
	})
}

// openNamed opens a path, or a name as "snapshots" lists it.
func openNamed(name string, dir store.SnapshotDir) (*os.File, error) {
	if filepath.Base(name) == name {
		if file, err := os.Open(filepath.Join(string(dir), name)); err == nil {
			return file, nil
		}
	}
	return os.Open(name)
}

func restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "restore (SNAPSHOT | --from-store)",
		Short: "Replace the store with a snapshot, leaving JobSets running",
		Long: `Replace the store with a snapshot. Stop the server first. SNAPSHOT is a file, a
name that "snapshots" lists, or - for standard input.

JobSets newer than the snapshot keep running and are listed. Jobs that have ended
or were deleted since are marked Failed and do not run again. The previous store
is kept, and an interrupted restore can be run again.`,
		Args: cobra.MaximumNArgs(1),
	}
	fromStore := command.Flags().Bool("from-store", false, "Go on with the store as it is, as if it were the snapshot. For a volume or an etcd that was rolled back.")
	return WithTarget(command, func(command *cobra.Command, args []string, target Target) error {
		if *fromStore == (len(args) == 1) {
			return errors.New(`give either a snapshot ("trainjob-apiserver snapshots" lists them) or --from-store`)
		}
		if *fromStore {
			return target.RestoreFromStore(command.Context())
		}
		name := args[0]
		if name == "-" {
			// It is read twice: nothing changes until it is known to be whole.
			var err error
			name, err = target.Store.Snapshots().Save("uploaded", func(w io.Writer) error {
				_, err := store.VerifySnapshot(io.TeeReader(command.InOrStdin(), w))
				return err
			})
			if err != nil {
				return err
			}
		}
		file, err := openNamed(name, target.Store.Snapshots())
		if err != nil {
			return err
		}
		defer file.Close()
		return target.Restore(command.Context(), file)
	})
}

func startAfreshCommand() *cobra.Command {
	return WithTarget(&cobra.Command{
		Use:   "start-afresh",
		Short: "Replace the store with an empty one, leaving JobSets running",
		Long: `Replace the store with an empty one. Stop the server first. JobSets keep running
without their TrainJobs and are listed, and the previous store is kept.`,
		Args: cobra.NoArgs,
	}, func(command *cobra.Command, _ []string, target Target) error {
		return target.StartAfresh(command.Context())
	})
}

func standbyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "standby",
		Short: "Keep a pod alive, so that other commands can be run in it",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			<-command.Context().Done()
		},
	}
}
