package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// readAhead is how many logs are fetched while an earlier one is printed,
	// and linesAhead how much of each is held.
	readAhead  = 32
	linesAhead = 256
)

type logsOptions struct {
	*plugin
	follow    bool
	previous  bool
	rank      int
	hasRank   bool
	step      string
	container string
	tail      int64
	since     time.Duration

	cluster *cluster
	// floor is the time that --since names.
	floor time.Time
	noted sets.Set[string]
}

// logTarget is one container whose log is wanted.
type logTarget struct {
	pod       *member
	container *corev1.ContainerStatus
}

func (p *plugin) logsCommand() *cobra.Command {
	o := &logsOptions{plugin: p, noted: sets.New[string]()}
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print the logs of all of a job's pods",
		Long: `Print the logs of all of a job's pods.

Each line starts with its pod's step and rank, such as [node-3], and with the
container if that is not the main one. A rank is a node of the job, counted
from 0; an MPI launcher has one only under runLauncherAsNode.

With --follow, pods are picked up as they appear and restart, and the command
ends when the job does.`,
		Example: `  kubectl trainjob logs llama -f
  kubectl trainjob logs llama --rank 0 --tail 20
  kubectl trainjob logs llama --step dataset-initializer`,
		Args:              oneName,
		ValidArgsFunction: offering(p.firstJob),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.hasRank = cmd.Flags().Changed("rank")
			return o.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.follow, "follow", "f", false, "Keep printing until the job ends.")
	flags.BoolVarP(&o.previous, "previous", "p", false, "Print the run before the latest restart, of the containers that have restarted.")
	flags.IntVar(&o.rank, "rank", 0, "Only this rank or, in a --step without ranks, this index.")
	flags.StringVar(&o.step, "step", "", "Only this step, such as node, launcher or dataset-initializer.")
	flags.StringVarP(&o.container, "container", "c", "", "Only this container of each pod.")
	flags.Int64Var(&o.tail, "tail", -1, "Only this many of each container's latest lines; -1 is all.")
	flags.DurationVar(&o.since, "since", 0, "Only lines newer than this, such as 30s, 5m or 2h.")
	cmd.MarkFlagsMutuallyExclusive("follow", "previous")
	completeFlag(cmd, "step", offering(p.stepsOfJob))
	return cmd
}

func (o *logsOptions) run(ctx context.Context, name string) error {
	switch {
	case o.rank < 0:
		return errors.New("--rank must be 0 or more")
	case o.tail < -1:
		return errors.New("--tail must be -1 or more")
	case o.since < 0:
		return errors.New("--since must be positive")
	case o.since > 0:
		o.floor = o.now().Add(-o.since)
	}
	observed, err := o.observe(ctx, name, podsOnly)
	if err != nil {
		return err
	}
	if err := observed.pods.problem(); err != nil {
		return err
	}
	o.cluster = observed.cluster
	s, err := observed.snapshot()
	if err != nil {
		return err
	}
	targets, err := o.targets(s)
	switch {
	case err != nil:
		return err
	case o.follow && !s.over():
		if len(targets) == 0 {
			o.notify("Waiting for the pods of %s to start", s.job.Name)
		}
		return o.followAll(ctx, observed, targets)
	case len(targets) == 0 && o.previous:
		return fmt.Errorf("none of these containers of trainjob %q has restarted", s.job.Name)
	case len(targets) == 0:
		return fmt.Errorf("trainjob %q has no logs to show. To see why: kubectl trainjob status %s", s.job.Name, s.job.Name)
	}
	return o.printAll(ctx, targets)
}

// targets picks the containers that the flags ask for and that have a log, in
// the order of steps and ranks.
func (o *logsOptions) targets(s *snapshot) ([]logTarget, error) {
	for _, note := range s.notes {
		if !o.noted.Has(note) {
			o.noted.Insert(note)
			o.notify("Warning: %s", note)
		}
	}
	if err := o.checkPlace(s); err != nil {
		return nil, err
	}
	var targets []logTarget
	containers := sets.New[string]()
	for _, st := range s.steps {
		if o.step != "" && st.name != o.step || o.step == "" && o.hasRank && !st.ranked {
			continue
		}
		for _, m := range st.pods {
			if o.hasRank && m.number() != o.rank {
				continue
			}
			for _, container := range containersOf(m.Pod) {
				containers.Insert(container.Name)
				if (o.container == "" || container.Name == o.container) && o.hasLog(container) {
					targets = append(targets, logTarget{pod: m, container: container})
				}
			}
		}
	}
	// A step that starts later may have the container.
	if o.container != "" && len(containers) > 0 && !containers.Has(o.container) && (!o.follow || s.over()) {
		return nil, fmt.Errorf("--container %q: these pods have %s", o.container, strings.Join(sets.List(containers), ", "))
	}
	return targets, nil
}

// checkPlace refuses a step or rank that the job will never have.
func (o *logsOptions) checkPlace(s *snapshot) error {
	if s.jobSet == nil {
		return nil
	}
	where, first, size := "the job", 0, s.ranks()
	if o.step != "" {
		st := s.step(o.step)
		if st == nil {
			return fmt.Errorf("--step %q: the job's steps are %s", o.step, strings.Join(s.stepNames(), ", "))
		}
		where, first, size = "step "+st.name, st.firstRank, st.size()
	}
	switch {
	case !o.hasRank || first <= o.rank && o.rank < first+size:
		return nil
	case size == 0:
		return fmt.Errorf("--rank %d: %s has no ranks", o.rank, where)
	default:
		return fmt.Errorf("--rank %d: %s has ranks %d to %d", o.rank, where, first, first+size-1)
	}
}

func (o *logsOptions) hasLog(container *corev1.ContainerStatus) bool {
	restarted := container.LastTerminationState.Terminated != nil
	if o.previous {
		return restarted
	}
	return restarted || container.State.Running != nil || container.State.Terminated != nil
}

func (o *logsOptions) newSource(target logTarget, print func(string)) *logSource {
	label, pod := target.pod.label(), target.pod.Name
	if target.container.Name != mainContainer(target.pod.Pod) {
		label += "/" + target.container.Name
	}
	return &logSource{
		label:     oneLine(label),
		container: target.container.Name,
		open: func(ctx context.Context, options *corev1.PodLogOptions) (io.ReadCloser, error) {
			return o.cluster.core.Pods(o.cluster.namespace).GetLogs(pod, options).Stream(ctx)
		},
		cursor:  logCursor{floor: o.floor},
		print:   print,
		notify:  o.notify,
		changed: make(chan struct{}),
	}
}

// fetchedLog is a log on its way to the output. err is set before lines is closed.
type fetchedLog struct {
	lines chan string
	err   error
}

// printAll prints one whole log after another.
func (o *logsOptions) printAll(ctx context.Context, targets []logTarget) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var result error
	var ahead []*fetchedLog
	for i := range targets {
		for i+len(ahead) < len(targets) && len(ahead) < readAhead {
			ahead = append(ahead, o.fetch(ctx, targets[i+len(ahead)]))
		}
		log := ahead[0]
		ahead = ahead[1:]
		for line := range log.lines {
			batch := []byte(line)
			for range len(log.lines) {
				batch = append(batch, <-log.lines...)
			}
			if _, err := o.out.Write(batch); err != nil {
				return err
			}
		}
		if apierrors.IsForbidden(log.err) {
			return log.err
		}
		if log.err != nil {
			o.notify("%s", describeError(log.err))
			result = errReported
		}
	}
	return result
}

func (o *logsOptions) fetch(ctx context.Context, target logTarget) *fetchedLog {
	log := &fetchedLog{lines: make(chan string, linesAhead)}
	source := o.newSource(target, func(line string) {
		select {
		case log.lines <- line:
		case <-ctx.Done():
		}
	})
	options := corev1.PodLogOptions{Previous: o.previous}
	if o.tail >= 0 {
		options.TailLines = &o.tail
	}
	go func() {
		defer close(log.lines)
		if err := source.readOnce(ctx, options); err != nil {
			log.err = fmt.Errorf("%s: %w", source.label, err)
		}
	}()
	return log
}
