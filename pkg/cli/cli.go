// Package cli implements "kubectl trainjob". It acts with the caller's own
// credentials, and every command writes through an escaper, so that text from
// a job cannot drive the terminal.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the kubeconfig auth providers that kubectl has
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/version"
)

// completionHelper is the program that kubectl runs to complete our arguments.
// A link of that name to this program serves.
const completionHelper = "kubectl_complete-trainjob"

// errReported ends a command whose failures have been printed already.
var errReported = errors.New("failures were reported")

// plugin is what the commands share.
type plugin struct {
	config *genericclioptions.ConfigFlags
	out    io.Writer
	errOut io.Writer
	// screen is nil unless the output goes to a terminal.
	screen *screen
	now    func() time.Time
}

// Main runs the process's command line and returns its exit code.
func Main() int {
	p := newPlugin(os.Stdout, os.Stderr)
	p.screen = screenOf(os.Stdout)
	// Client libraries log what servers send. The -v flag decides how much.
	const everything = 10
	klog.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(p.errOut), textlogger.Verbosity(everything))))

	args := os.Args[1:]
	if strings.HasPrefix(filepath.Base(os.Args[0]), completionHelper) {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	return p.run(context.Background(), args)
}

func newPlugin(out, errOut io.Writer) *plugin {
	return &plugin{
		config: genericclioptions.NewConfigFlags(true),
		out:    &escaper{out: out},
		errOut: &escaper{out: errOut},
		now:    time.Now,
	}
}

func (p *plugin) run(ctx context.Context, args []string) int {
	root := p.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		p.notify("%s", describeError(err))
	}
	return 1
}

func (p *plugin) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "kubectl-trainjob",
		Short:         "See and steer TrainJobs",
		Version:       version.Get(),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl trainjob"},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(p.out)
	root.SetErr(p.errOut)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help' for usage", err, cmd.CommandPath())
	})

	p.config.AddFlags(root.PersistentFlags())
	logFlags := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(logFlags)
	root.PersistentFlags().AddGoFlag(logFlags.Lookup("v"))
	p.completeConfigFlags(root)

	root.AddCommand(p.statusCommand(), p.logsCommand(), p.renderCommand(),
		p.suspendCommand(), p.resumeCommand(), p.rerunCommand(), p.versionCommand())
	return root
}

func (p *plugin) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(p.out, "kubectl trainjob version", version.Get())
			return err
		},
	}
}

// notify tells the user something that is not the command's result.
func (p *plugin) notify(format string, args ...any) {
	_, _ = fmt.Fprintf(p.errOut, format+"\n", args...)
}

// describeError words an error as kubectl does.
func describeError(err error) string {
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) {
		return "error: " + err.Error()
	}
	status := refusal.Status()
	switch {
	case status.Reason == metav1.StatusReasonInvalid && status.Details != nil && len(status.Details.Causes) > 0:
		text := fmt.Sprintf("The %s %q is invalid:", status.Details.Kind, status.Details.Name)
		for _, cause := range status.Details.Causes {
			text += "\n* " + strings.TrimPrefix(cause.Field+": "+cause.Message, ": ")
		}
		return text
	case status.Reason == metav1.StatusReasonUnknown:
		return "Error from server: " + err.Error()
	default:
		return fmt.Sprintf("Error from server (%s): %v", status.Reason, err)
	}
}

// needName is the argument check of a command that acts on jobs.
func needName(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("the name of a TrainJob is required\nSee '%s --help' for usage", cmd.CommandPath())
	}
	return nil
}

var oneName = cobra.MatchAll(needName, cobra.ExactArgs(1))

// jobName takes NAME, or TYPE/NAME as "kubectl get -o name" prints it.
func jobName(arg string) (string, error) {
	kind, name, qualified := strings.Cut(arg, "/")
	if !qualified {
		return arg, nil
	}
	switch kind, _, _ = strings.Cut(strings.ToLower(kind), "."); kind {
	case "tj", "trainjob", "trainjobs":
		return name, nil
	default:
		return "", fmt.Errorf("%q is not a TrainJob: give NAME or trainjob/NAME", arg)
	}
}
