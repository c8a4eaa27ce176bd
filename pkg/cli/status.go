package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const wideFormat = "wide"

type statusOptions struct {
	*plugin
	output *output
	watch  bool
}

func (p *plugin) statusCommand() *cobra.Command {
	o := &statusOptions{plugin: p}
	cmd := &cobra.Command{
		Use:   "status NAME",
		Short: "Show a job's steps, pods and progress, and why it waits or failed",
		Long: `Show a job's steps, pods and progress, and why it waits or failed.

Of a large step, only the pods in trouble are listed; -o wide lists them all.
The other output formats print the TrainJob itself.

With --watch the command ends when the job does, and exits with 1 unless the
job completed.`,
		Example: `  kubectl trainjob status llama
  kubectl trainjob status llama -w && ./evaluate.sh`,
		Args:              oneName,
		ValidArgsFunction: offering(p.firstJob),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "Keep showing changes until the job ends.")
	o.output = addOutputFlags(cmd, "", wideFormat)
	return cmd
}

func (o *statusOptions) run(ctx context.Context, name string) error {
	wanted := podsAndCauses
	if format := o.output.format(); format != "" && format != wideFormat {
		wanted = jobOnly
		if err := o.output.prepare(); err != nil {
			return err
		}
	}
	observed, err := o.observe(ctx, name, wanted)
	if err != nil {
		return err
	}
	show := o.reportPrinter()
	if wanted == jobOnly {
		show = o.objectPrinter(observed)
	}
	if !o.watch {
		s, err := observed.snapshot()
		if err != nil {
			return err
		}
		return show(s)
	}
	return observed.follow(ctx, func(s *snapshot) error {
		if err := show(s); err != nil {
			return err
		}
		switch phase := trainer.PhaseOf(s.job); {
		case phase == trainer.PhaseFailed:
			return fmt.Errorf("trainjob %q failed", s.job.Name)
		case s.deleted && phase != trainer.PhaseComplete:
			return fmt.Errorf("trainjob %q was deleted", s.job.Name)
		default:
			return nil
		}
	})
}

// objectPrinter prints each version of the TrainJob once.
func (o *statusOptions) objectPrinter(observed *observer) func(*snapshot) error {
	printed := "none"
	return func(s *snapshot) error {
		if s.job.ResourceVersion == printed {
			return nil
		}
		printed = s.job.ResourceVersion
		return o.output.print(observed.served.DeepCopy(), o.out)
	}
}

func (o *statusOptions) reportPrinter() func(*snapshot) error {
	changes := changeLog{out: o.out}
	return func(s *snapshot) error {
		r := &report{snapshot: s, glyphs: plainGlyphs, now: o.now(), wide: o.output.format() == wideFormat}
		if o.screen != nil {
			r.glyphs = terminalGlyphs
		}
		if o.screen != nil && o.watch {
			return o.screen.draw(r.lines(), s.over())
		}
		return changes.print(r.lines(), s.over())
	}
}

// changeLog prints a whole report, and of later ones the lines that are news.
type changeLog struct {
	out      io.Writer
	previous sets.Set[string]
}

func (c *changeLog) print(lines []string, last bool) error {
	var news strings.Builder
	current := sets.New[string]()
	for _, line := range lines {
		content := oneLine(line)
		current.Insert(content)
		ticks := strings.HasPrefix(line, durationField) || strings.HasPrefix(line, lastReportField)
		if c.previous == nil || !c.previous.Has(content) && (!ticks || last) {
			news.WriteString(line + "\n")
		}
	}
	c.previous = current
	_, err := io.WriteString(c.out, news.String())
	return err
}
