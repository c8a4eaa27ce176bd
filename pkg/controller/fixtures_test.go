package controller

import (
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

var (
	testStart = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	testNow   = testStart.Add(time.Hour)
)

// A change turns the fixture into the situation under test.
type change func(*record)

// situation starts from a healthy job that has run for an hour.
func situation(changes ...change) record {
	counts := func() []trainer.JobStatus { return []trainer.JobStatus{{Name: "node", Active: 1, Ready: 1}} }
	job := &trainer.TrainJob{
		ObjectMeta: metav1.ObjectMeta{
			Name: "job", Namespace: "team", UID: "job-uid", ResourceVersion: "7", Generation: 1,
			CreationTimestamp: metav1.NewTime(testStart),
		},
		Spec:   trainer.TrainJobSpec{ManagedBy: trainer.ManagedByController},
		Status: trainer.TrainJobStatus{ObservedGeneration: 1, StartTime: &metav1.Time{Time: testStart}, JobsStatus: counts()},
	}
	r := record{job: job, jobSet: &jobSetState{
		ObjectMeta: metav1.ObjectMeta{Name: "job", Namespace: "team", UID: "jobset-uid", ResourceVersion: "100"},
		owner:      ownerFor(job), labelled: true, watched: true, seen: testNow, writtenAt: new(int64(1)), counts: counts(),
	}}
	for _, apply := range changes {
		apply(&r)
	}
	return r
}

func userSuspends(r *record) { r.job.Spec.Suspend = new(true); r.job.Generation++ }
func userResumes(r *record)  { r.job.Spec.Suspend = new(false); r.job.Generation++ }

func userEdits(r *record) {
	r.job.Generation++
	metav1.SetMetaDataAnnotation(&r.job.ObjectMeta, trainer.TemplateGenerationAnnotation, strconv.FormatInt(r.job.Generation, 10))
}

func deadline(seconds int64) change {
	return func(r *record) { r.job.Spec.ActiveDeadlineSeconds = &seconds }
}

func jobSetSuspended(r *record) { r.jobSet.suspended = true }
func jobSetExpires(r *record)   { r.jobSet.expires = true }

func jobSetDrained(r *record) {
	r.jobSet.suspended, r.jobSet.paused = true, true
	r.jobSet.counts = []trainer.JobStatus{{Name: "node", Suspended: 1}}
}

func jobSetCompleted(r *record) {
	r.jobSet.outcome = &metav1.Condition{Type: trainer.ConditionComplete, Status: metav1.ConditionTrue, Reason: "AllJobsCompleted"}
}

func jobSetWrittenAt(generation int64) change {
	return func(r *record) { r.jobSet.writtenAt = &generation }
}

func jobSetRemoved(how removal) change {
	return func(r *record) { r.jobSet = r.jobSet.removed(how) }
}

func noJobSet(r *record)     { r.jobSet = nil }
func noStatus(r *record)     { r.job.Status.ObservedGeneration, r.job.Status.JobsStatus = 0, nil }
func unannotated(r *record)  { r.jobSet.writtenAt = nil }
func volcanoGroup(r *record) { r.volcanoGroup = sighting{"group-uid", "90", true} }

func restoredHere(r *record) {
	r.jobSet.writtenAt, r.jobSet.restoredAt = new(r.job.Generation), new(r.job.Generation)
}

func condition(conditionType, reason string) change {
	return func(r *record) {
		meta.SetStatusCondition(&r.job.Status.Conditions, metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason})
	}
}

// statusWritten lets the status loop catch up.
func statusWritten(r *record) {
	want := reportOn(*r, testNow)
	status := &r.job.Status
	status.ObservedGeneration, status.Conditions, status.JobsStatus = want.observedGeneration, want.conditions, want.jobsStatus
}

// suspendedForLong is a suspension that everything has caught up with.
func suspendedForLong(r *record) {
	userSuspends(r)
	jobSetDrained(r)
	r.jobSet.writtenAt = new(r.job.Generation)
	statusWritten(r)
}
