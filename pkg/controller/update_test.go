package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

func stampedJobSet(t *testing.T, edit func(*corev1.PodTemplateSpec)) *jobsetv1alpha2.JobSet {
	t.Helper()
	jobSet := &jobsetv1alpha2.JobSet{Spec: jobsetv1alpha2.JobSetSpec{
		Suspend:        new(true),
		ReplicatedJobs: []jobsetv1alpha2.ReplicatedJob{{Name: "node"}},
	}}
	pod := &jobSet.Spec.ReplicatedJobs[0].Template.Spec.Template
	pod.Labels = map[string]string{"team": "vision"}
	pod.Spec = corev1.PodSpec{
		Containers:   []corev1.Container{{Name: "node", Image: "torch:1"}},
		NodeSelector: map[string]string{"pool": "a"},
		Tolerations:  []corev1.Toleration{{Key: "spot", TolerationSeconds: new(int64(5))}},
	}
	edit(pod)
	if err := stamp(jobSet, situation().job); err != nil {
		t.Fatal(err)
	}
	return jobSet
}

func TestEditableInto(t *testing.T) {
	type pod = corev1.PodTemplateSpec
	unchanged := func(*pod) {}
	for name, test := range map[string]struct {
		edit                     func(*pod)
		whenPaused, beforePaused bool
	}{
		"nothing":            {unchanged, true, true},
		"selector added":     {func(p *pod) { p.Spec.NodeSelector["zone"] = "b" }, true, false},
		"selector changed":   {func(p *pod) { p.Spec.NodeSelector["pool"] = "b" }, true, false},
		"gate added":         {func(p *pod) { p.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "wait"}} }, true, false},
		"selector swapped":   {func(p *pod) { p.Spec.NodeSelector = map[string]string{"zone": "b"} }, false, false},
		"label removed":      {func(p *pod) { p.Labels = nil }, false, false},
		"toleration changed": {func(p *pod) { p.Spec.Tolerations[0].TolerationSeconds = new(int64(6)) }, false, false},
		"affinity added":     {func(p *pod) { p.Spec.Affinity = &corev1.Affinity{} }, false, false},
		"image changed":      {func(p *pod) { p.Spec.Containers[0].Image = "torch:2" }, false, false},
	} {
		live, want := summarize(stampedJobSet(t, unchanged), testNow), stampedJobSet(t, test.edit)
		if got := live.editableInto(want, situation().job); got != test.beforePaused {
			t.Errorf("%s, before the Jobs are suspended: got %t", name, got)
		}
		live.paused = true
		if got := live.editableInto(want, situation().job); got != test.whenPaused {
			t.Errorf("%s: got %t", name, got)
		}
		live.fingerprint = ""
		if live.editableInto(want, situation().job) {
			t.Errorf("%s: edited a JobSet of unknown origin in place", name)
		}
	}
}

func TestLeftoversAreJudgedOnResume(t *testing.T) {
	admitted := stampedJobSet(t, func(*corev1.PodTemplateSpec) {})
	evicted := stampedJobSet(t, func(p *corev1.PodTemplateSpec) { p.Spec.NodeSelector, p.Spec.Tolerations = nil, nil })
	elsewhere := stampedJobSet(t, func(p *corev1.PodTemplateSpec) { p.Spec.NodeSelector = map[string]string{"zone": "b"} })

	live := summarize(admitted, testNow)
	live.paused = true
	if !live.editableInto(evicted, situation(userSuspends).job) {
		t.Fatal("an eviction cost the JobSet")
	}
	live.leftovers, live.placements = live.leftoversAfter(evicted), placementsOf(evicted)

	resumed := situation().job
	if !live.editableInto(admitted, resumed) {
		t.Error("the same admission again cost the JobSet")
	}
	if live.editableInto(evicted, resumed) || live.editableInto(elsewhere, resumed) {
		t.Error("the first admission's selector would linger")
	}
}
