package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// These limits keep the reasons of a large job to one screen.
const (
	maxPodReasons = 5
	maxRanges     = 6
	maxDetail     = 500
)

// reasons say in plain words why a job waits or failed, the likeliest cause first.
func (s *snapshot) reasons() []string {
	switch phase := trainer.PhaseOf(s.job); {
	case s.deleted && !finished(s.job):
		return []string{"The job was deleted."}
	case phase == trainer.PhaseComplete:
		return nil
	case phase == trainer.PhaseFailed:
		return s.failureReasons()
	case phase == trainer.PhaseSuspended && queueOf(s.job) != "":
		return append(s.queueReasons(), s.conditionReasons()...)
	case phase == trainer.PhaseSuspended:
		return append([]string{"Suspended. To start it: kubectl trainjob resume " + s.job.Name}, s.conditionReasons()...)
	case s.job.Spec.ManagedBy == trainer.ManagedByMultiKueue:
		return append(s.conditionReasons(), "MultiKueue runs the job on a worker cluster, where its pods are.")
	}
	reasons := slices.Concat(s.conditionReasons(), s.creationReasons(), s.serviceReasons(), s.podReasons())
	if s.jobSet != nil && s.jobSet.Status.Restarts > 0 {
		reasons = append(reasons, fmt.Sprintf("The whole job has restarted %s.", count(int(s.jobSet.Status.Restarts), "time")))
	}
	if len(reasons) == 0 && trainer.PhaseOf(s.job) == trainer.PhasePending {
		return []string{s.ordinaryWait()}
	}
	return reasons
}

func (s *snapshot) failureReasons() []string {
	reasons := append(s.podReasons(), s.serviceReasons()...)
	failed := s.job.Status.FinalCondition()
	if failed.Reason == "DeadlineExceeded" && s.job.Spec.ActiveDeadlineSeconds != nil {
		return append([]string{fmt.Sprintf("The job ran past its deadline of %s (DeadlineExceeded).", count(int(*s.job.Spec.ActiveDeadlineSeconds), "second"))}, reasons...)
	}
	verdict := withDetail(failed.Reason, failed.Message)
	if len(reasons) == 0 && s.podsKnown && s.jobSet != nil {
		return []string{verdict, "The failed pods are gone. With restartPolicy: Never in the runtime, they stay, with their logs and exit codes."}
	}
	return append(reasons, verdict)
}

// conditionReasons relays the server's account of trouble. A healthy job has
// no conditions but those of its lifecycle.
func (s *snapshot) conditionReasons() []string {
	var reasons []string
	for _, condition := range s.job.Status.Conditions {
		switch condition.Type {
		case trainer.ConditionSuspended, trainer.ConditionComplete, trainer.ConditionFailed:
		default:
			reasons = append(reasons, withDetail(condition.Reason, condition.Message))
		}
	}
	return reasons
}

// creationReasons explains missing Jobs and pods. Quota and admission policies
// refuse those with no trace but an event, which outlives the trouble.
func (s *snapshot) creationReasons() []string {
	var reasons []string
	for _, st := range s.steps {
		for _, job := range st.jobs {
			event := s.warnings[job.UID]
			if event != nil && event.Reason == "FailedCreate" && job.Status.Active+job.Status.Succeeded < ptr.Deref(job.Spec.Parallelism, 1) {
				reasons = append(reasons, withDetail(fmt.Sprintf("Pods of step %s cannot be created", st.name), refusal(event.Message)))
				break
			}
		}
	}
	if s.jobSet != nil && slices.ContainsFunc(s.steps, func(st *step) bool { return len(st.jobs) < st.replicas && len(st.pods) == 0 }) {
		if event := s.warnings[s.jobSet.UID]; event != nil && event.Reason == "JobCreationFailed" {
			reasons = append(reasons, withDetail("Jobs cannot be created", refusal(event.Message)))
		}
	}
	return reasons
}

// serviceReasons reports an ordinary Service with the job's name. JobSet takes
// it for the headless one that it would make, and says nothing.
func (s *snapshot) serviceReasons() []string {
	if s.jobSet == nil || s.service == nil || s.service.Spec.ClusterIP == corev1.ClusterIPNone {
		return nil
	}
	network := ptr.Deref(s.jobSet.Spec.Network, jobsetv1alpha2.Network{})
	if !ptr.Deref(network.EnableDNSHostnames, true) || cmp.Or(network.Subdomain, s.job.Name) != s.service.Name {
		return nil
	}
	return []string{fmt.Sprintf("The pods cannot find each other, because Service %s is not the job's. Submit the job under another name.", s.service.Name)}
}

// refusal drops the preamble that names an object which never came to exist.
func refusal(message string) string {
	if _, why, found := strings.Cut(message, " is forbidden: "); found {
		return why
	}
	return message
}

// incident is one kind of trouble in one step, with every pod that has it.
type incident struct {
	// firstPod had it first, and first is its state.
	firstPod *member
	first    podState
	// tied means that the times, in whole seconds, do not single out one pod.
	tied bool
	pods []*member
}

func (s *snapshot) podReasons() []string {
	var incidents []*incident
	for _, st := range s.steps {
		incidents = append(incidents, s.incidentsOf(st)...)
	}
	// One rank's failure brings down the others, so the earliest matters most.
	// Trouble that is no failure has no time and comes first: it blocks the job now.
	slices.SortStableFunc(incidents, func(a, b *incident) int {
		return a.first.failedAt.Compare(b.first.failedAt)
	})
	var reasons []string
	for _, found := range incidents[:min(len(incidents), maxPodReasons)] {
		reasons = append(reasons, found.String())
	}
	if hidden := len(incidents) - maxPodReasons; hidden > 0 {
		reasons = append(reasons, fmt.Sprintf("... and %s of trouble; -o wide lists every pod.", count(hidden, "other kind")))
	}
	return reasons
}

func (s *snapshot) incidentsOf(st *step) []*incident {
	var incidents []*incident
	byTrouble := map[string]*incident{}
	for _, m := range st.pods {
		state := s.stateOf(m)
		if state.trouble == "" || !state.failure && s.over() {
			continue
		}
		found := byTrouble[state.trouble]
		if found == nil {
			found = &incident{firstPod: m, first: state}
			byTrouble[state.trouble] = found
			incidents = append(incidents, found)
		}
		found.pods = append(found.pods, m)
		switch order := state.failedAt.Compare(found.first.failedAt); {
		case order < 0:
			found.first, found.firstPod, found.tied = state, m, false
		case order == 0 && m != found.firstPod:
			found.tied = true
		}
	}
	return incidents
}

func (s *snapshot) stateOf(m *member) podState {
	state := stateOf(m.Pod, s.warnings[m.UID])
	if m.replaced && state.failure && !s.over() {
		state.trouble += ", then got a new pod"
	}
	return state
}

func (i *incident) String() string {
	st := i.pods[0].step
	numbers := make([]int, len(i.pods))
	for n, m := range i.pods {
		numbers[n] = m.number()
	}
	numbers = slices.Compact(numbers)

	var who string
	switch {
	case st.ranked && len(numbers) == 1:
		who = fmt.Sprintf("Rank %d", numbers[0])
	case st.ranked:
		who = "Ranks " + ranges(numbers)
	case st.size() == 1:
		who = "Step " + st.name
	default:
		who = fmt.Sprintf("%s of step %s", count(len(numbers), "pod"), st.name)
	}
	sentence := who + " " + i.first.trouble
	if st.ranked && len(numbers) > 1 && !i.tied {
		sentence += fmt.Sprintf(", rank %d first", i.firstPod.number())
	}
	return withDetail(sentence, i.first.detail)
}

// ordinaryWait says what a Pending job with no trouble is waiting for.
func (s *snapshot) ordinaryWait() string {
	if s.jobSetKnown && s.jobSet == nil {
		return "Waiting for the JobSet to be created."
	}
	var started []string
	for _, st := range s.steps {
		if slices.ContainsFunc(st.pods, func(m *member) bool { return m.Status.Phase != corev1.PodSucceeded }) {
			started = append(started, st.name)
		}
	}
	switch {
	case !s.podsKnown:
		return "Waiting for pods to start."
	case len(started) == 0:
		return "Waiting for pods to be created."
	default:
		return "Waiting for step " + strings.Join(started, " and step ") + "."
	}
}

func withDetail(sentence, detail string) string {
	if detail == "" {
		return sentence + "."
	}
	return sentence + ": " + shorten(detail, maxDetail)
}

// ranges writes ascending numbers as "0-3, 7".
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		if len(parts) == maxRanges {
			return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(numbers))
		}
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		part := strconv.Itoa(numbers[0])
		if run > 1 {
			part += "-" + strconv.Itoa(numbers[run-1])
		}
		parts, numbers = append(parts, part), numbers[run:]
	}
	return strings.Join(parts, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
