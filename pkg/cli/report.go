package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	// maxPodsListed is the most pods of one step that the tree lists.
	maxPodsListed = 8
	maxMetrics    = 12
	barWidth      = 20
	// staleAfter is the age at which a progress report is called out as old.
	staleAfter = 5 * time.Minute

	durationField   = "Duration:"
	lastReportField = "Reported:"
)

// glyphs draw the tree and the bar.
type glyphs struct {
	branch, lastBranch, trunk, gap string
	done, left                     string
}

var (
	terminalGlyphs = glyphs{branch: "├─ ", lastBranch: "└─ ", trunk: "│  ", gap: "   ", done: "█", left: "░"}
	plainGlyphs    = glyphs{branch: "  ", lastBranch: "  ", trunk: "  ", gap: "  ", done: "#", left: "-"}
)

// report lays a snapshot out as lines of text.
type report struct {
	*snapshot
	glyphs glyphs
	now    time.Time
	// wide lists every pod and metric.
	wide bool
}

func (r *report) lines() []string {
	var lines []string
	field := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				lines = append(lines, fmt.Sprintf("%-11s%s", label, oneLine(value)))
				label = ""
			}
		}
	}
	field("Name:", r.job.Name)
	field("Namespace:", r.job.Namespace)
	field("Runtime:", r.job.Spec.RuntimeRef.Name)
	field("Queue:", queueOf(r.job))
	field("State:", string(trainer.PhaseOf(r.job)))
	field(durationField, r.duration())
	if progress := r.job.Status.TrainerStatus; progress != nil {
		field("Progress:", r.progress(progress))
		field("Metrics:", r.metrics(progress.Metrics))
		if age := r.now.Sub(progress.LastUpdatedTime.Time); age >= staleAfter && trainer.PhaseOf(r.job) == trainer.PhaseRunning {
			field(lastReportField, duration.HumanDuration(age)+" ago")
		}
	}
	field("Reason:", r.reasons()...)
	field("Note:", r.notes...)
	return append(lines, r.tree()...)
}

func (r *report) duration() string {
	status := r.job.Status
	if status.StartTime == nil || trainer.PhaseOf(r.job) == trainer.PhaseSuspended {
		return ""
	}
	end := r.now
	if status.CompletionTime != nil {
		end = status.CompletionTime.Time
	}
	return duration.HumanDuration(max(end.Sub(status.StartTime.Time), 0))
}

func (r *report) progress(progress *trainer.TrainerStatus) string {
	var parts []string
	if percent := progress.ProgressPercentage; percent != nil {
		done := min(max(int(*percent), 0), 100) * barWidth / 100
		parts = append(parts, fmt.Sprintf("[%s%s] %d%%", strings.Repeat(r.glyphs.done, done), strings.Repeat(r.glyphs.left, barWidth-done), *percent))
	}
	if left := progress.EstimatedRemainingSeconds; left != nil && !r.over() && !r.job.Spec.Suspended() {
		parts = append(parts, "ETA "+duration.HumanDuration(time.Duration(*left)*time.Second))
	}
	return strings.Join(parts, ", ")
}

func (r *report) metrics(metrics []trainer.Metric) string {
	var parts []string
	for i, metric := range metrics {
		if i == maxMetrics && !r.wide {
			parts = append(parts, fmt.Sprintf("and %d more", len(metrics)-i))
			break
		}
		parts = append(parts, metric.Name+"="+metric.Value)
	}
	return strings.Join(parts, ", ")
}

func (r *report) tree() []string {
	if len(r.steps) == 0 {
		return nil
	}
	lines := []string{"Steps:"}
	for i, st := range r.steps {
		branch, indent := r.glyphs.branch, r.glyphs.trunk
		if i == len(r.steps)-1 {
			branch, indent = r.glyphs.lastBranch, r.glyphs.gap
		}
		lines = append(lines, branch+oneLine(st.name+": "+r.summary(st)))
		rows := r.podRows(st)
		for j, row := range rows {
			if branch = r.glyphs.branch; j == len(rows)-1 {
				branch = r.glyphs.lastBranch
			}
			lines = append(lines, indent+branch+row)
		}
	}
	return lines
}

// summary counts a step's pods by state.
func (r *report) summary(st *step) string {
	counts := map[string]int{}
	for _, m := range st.pods {
		if !m.replaced {
			counts[r.stateOf(m).word]++
		}
	}
	var parts []string
	for _, word := range stateWords {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d/%d %s", counts[word], st.size(), word))
		}
	}
	if len(parts) > 0 {
		return strings.Join(parts, ", ")
	}
	return r.summaryWithoutPods(st)
}

// summaryWithoutPods falls back on the job's own status, which counts Jobs.
func (r *report) summaryWithoutPods(st *step) string {
	var status trainer.JobStatus
	if i := slices.IndexFunc(r.job.Status.JobsStatus, func(status trainer.JobStatus) bool { return status.Name == st.name }); i >= 0 {
		status = r.job.Status.JobsStatus[i]
	}
	switch {
	case status.Failed > 0:
		return wordFailed
	case status.Ready > 0 && !r.job.Spec.Suspended():
		return wordRunning
	case status.Active > 0 && !r.job.Spec.Suspended():
		return wordStarting
	case status.Succeeded > 0:
		return wordSucceeded
	case r.over():
		return "stopped"
	case st.size() == 0:
		return "not started"
	case r.job.Spec.Suspended():
		return count(st.size(), "pod") + " suspended"
	}
	if after := r.dependencies(st); len(after) > 0 && len(st.jobs) == 0 {
		return count(st.size(), "pod") + " waiting for " + strings.Join(after, " and ")
	}
	return count(st.size(), "pod") + " not started"
}

func (r *report) dependencies(st *step) []string {
	if r.jobSet == nil {
		return nil
	}
	var names []string
	for i := range r.jobSet.Spec.ReplicatedJobs {
		if replicated := &r.jobSet.Spec.ReplicatedJobs[i]; replicated.Name == st.name {
			for _, dependency := range replicated.DependsOn {
				names = append(names, dependency.Name)
			}
		}
	}
	return names
}

// podRows lists all the pods of a small step, and of a large one those in trouble.
func (r *report) podRows(st *step) []string {
	pods, hidden := st.pods, 0
	if len(pods) > maxPodsListed && !r.wide {
		pods, hidden = r.mostTroubled(st)
	}
	var labelWidth, nameWidth int
	for _, m := range pods {
		labelWidth, nameWidth = max(labelWidth, len(rowLabel(m))), max(nameWidth, len(m.Name))
	}
	var rows []string
	for _, m := range pods {
		row := fmt.Sprintf("%-*s  %-*s  %s", labelWidth, rowLabel(m), nameWidth, oneLine(m.Name), oneLine(r.describe(m)))
		rows = append(rows, strings.TrimSpace(row))
	}
	if hidden > 0 {
		rows = append(rows, fmt.Sprintf("... and %d more in trouble; -o wide lists every pod", hidden))
	}
	return rows
}

// mostTroubled takes one pod of every kind of trouble before a second of any,
// so that the one rank that ran out of memory shows among the 999 it took down.
func (r *report) mostTroubled(st *step) (pods []*member, hidden int) {
	var others []*member
	for _, found := range r.incidentsOf(st) {
		pods = append(pods, found.firstPod)
		others = append(others, slices.DeleteFunc(found.pods, func(m *member) bool { return m == found.firstPod })...)
	}
	pods = append(pods, others...)
	hidden = max(len(pods)-maxPodsListed, 0)
	pods = pods[:len(pods)-hidden]
	slices.SortStableFunc(pods, func(a, b *member) int { return a.index - b.index })
	return pods, hidden
}

func rowLabel(m *member) string {
	if m.step.ranked {
		return fmt.Sprintf("rank %d", m.number())
	}
	return ""
}

func (r *report) describe(m *member) string {
	state := r.stateOf(m)
	text := state.word
	if m.Spec.NodeName != "" {
		text += " on " + m.Spec.NodeName
	}
	restarts := 0
	for _, container := range containersOf(m.Pod) {
		restarts += int(container.RestartCount)
	}
	if restarts > 0 {
		text += ", " + count(restarts, "restart")
	}
	if state.trouble != "" && state.word != wordUnschedulable {
		text += ": " + strings.TrimPrefix(state.trouble, "failed with ")
	}
	return text
}
