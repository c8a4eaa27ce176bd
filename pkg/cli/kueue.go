package cli

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/ptr"
)

const (
	kueueGroup = "kueue.x-k8s.io"
	queueLabel = kueueGroup + "/queue-name"
	// kueueManager owns the patch that Kueue's webhook adds to every new job.
	kueueManager = kueueGroup + "/manager"
)

// workload is the little that we read of Kueue's record of a queued job.
type workload struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Active *bool `json:"active"`
	} `json:"spec"`
	Status struct {
		Conditions      []metav1.Condition `json:"conditions"`
		AdmissionChecks []struct {
			Name    string `json:"name"`
			State   string `json:"state"`
			Message string `json:"message"`
		} `json:"admissionChecks"`
	} `json:"status"`
}

func (c *cluster) workloads() dynamic.ResourceInterface {
	return c.dynamic.Resource(schema.GroupVersionResource{Group: kueueGroup, Version: "v1beta2", Resource: "workloads"}).Namespace(c.namespace)
}

func queueOf(job metav1.Object) string {
	return job.GetLabels()[queueLabel]
}

func workloadsOf(job metav1.Object) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: kueueGroup + "/job-uid=" + string(job.GetUID())}
}

// currentWorkload picks the newest, since Kueue replaces a Workload that no longer fits its job.
func currentWorkload(workloads []*workload) *workload {
	if len(workloads) == 0 {
		return nil
	}
	return slices.MaxFunc(workloads, func(a, b *workload) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}

func (w *workload) active() bool {
	return ptr.Deref(w.Spec.Active, true)
}

// queueReasons say why a suspended job with a queue is not running.
func (s *snapshot) queueReasons() []string {
	waiting := "Waiting in queue " + queueOf(s.job)
	w := s.workload
	switch {
	case !s.workloadKnown:
		return []string{waiting + "."}
	case w == nil:
		return []string{waiting + ": Kueue has made no Workload for the job yet."}
	case !w.active():
		return append([]string{fmt.Sprintf("Suspended and out of queue %s. To queue it again: kubectl trainjob resume %s", queueOf(s.job), s.job.Name)}, w.eviction()...)
	}
	return append([]string{waiting + w.obstacle()}, w.eviction()...)
}

// obstacle ends the sentence that says a job is waiting.
func (w *workload) obstacle() string {
	quota := meta.FindStatusCondition(w.Status.Conditions, "QuotaReserved")
	if quota == nil {
		return " for its turn."
	}
	if quota.Status != metav1.ConditionTrue {
		return ": " + quota.Message
	}
	for _, check := range w.Status.AdmissionChecks {
		if check.State != "Ready" {
			return strings.TrimSuffix(fmt.Sprintf(" with quota reserved: admission check %s is %s: %s", check.Name, check.State, check.Message), ": ")
		}
	}
	return " with quota reserved."
}

func (w *workload) eviction() []string {
	evicted := meta.FindStatusCondition(w.Status.Conditions, "Evicted")
	if evicted == nil || evicted.Status != metav1.ConditionTrue {
		return nil
	}
	return []string{fmt.Sprintf("Kueue stopped it (%s): %s", evicted.Reason, evicted.Message)}
}
