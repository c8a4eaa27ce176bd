package controller

import (
	"math/rand/v2"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func TestNextStep(t *testing.T) {
	complete := condition(trainer.ConditionComplete, "AllJobsCompleted")
	deleting := func(r *record) { r.job.DeletionTimestamp = &metav1.Time{Time: testNow} }
	orphaning := func(r *record) { r.job.Finalizers = []string{metav1.FinalizerOrphanDependents} }
	deadlineNoted := func(r *record) { r.jobSet.deadline = 7200 }
	leftovers := func(r *record) { r.jobSet.leftovers = []string{"mark"} }
	for name, test := range map[string]struct {
		changes []change
		want    step
	}{
		"healthy":                        {nil, stepNone},
		"new":                            {[]change{noJobSet, noStatus}, stepCreate},
		"new and already past its end":   {[]change{noJobSet, noStatus, deadline(1)}, stepNone},
		"MultiKueue's":                   {[]change{noJobSet, func(r *record) { r.job.Spec.ManagedBy = trainer.ManagedByMultiKueue }}, stepNone},
		"being deleted":                  {[]change{jobSetRemoved(witnessed), deleting}, stepNone},
		"being deleted, suspended":       {[]change{deleting, userSuspends}, stepSuspend},
		"being deleted, resumed":         {[]change{suspendedForLong, deleting, userResumes}, stepNone},
		"being deleted, past its end":    {[]change{deleting, condition(trainer.ConditionFailed, reasonDeadlineExceeded)}, stepStop},
		"being orphaned":                 {[]change{deleting, orphaning, userSuspends}, stepNone},
		"evicted":                        {[]change{suspendedForLong, leftovers}, stepNone},
		"evicted, then resumed":          {[]change{suspendedForLong, leftovers, userResumes}, stepUpdate},
		"JobSet deleted by hand":         {[]change{jobSetRemoved(witnessed)}, stepCreate},
		"JobSet finished and expired":    {[]change{jobSetCompleted, jobSetRemoved(witnessed)}, stepNone},
		"finished without its JobSet":    {[]change{complete, noJobSet}, stepNone},
		"finished and then suspended":    {[]change{complete, userSuspends}, stepNone},
		"finished with a gang":           {[]change{complete, volcanoGroup}, stepReleaseGang},
		"deadline not yet recorded":      {[]change{deadline(1)}, stepNone},
		"deadline recorded":              {[]change{condition(trainer.ConditionFailed, reasonDeadlineExceeded)}, stepStop},
		"failed otherwise":               {[]change{condition(trainer.ConditionFailed, "FailedJobs")}, stepNone},
		"suspended":                      {[]change{userSuspends}, stepSuspend},
		"suspended with a gang":          {[]change{suspendedForLong, volcanoGroup}, stepReleaseGang},
		"resumed":                        {[]change{suspendedForLong, userResumes}, stepResume},
		"edited while suspended":         {[]change{suspendedForLong, userEdits}, stepUpdate},
		"edited and resumed":             {[]change{suspendedForLong, userEdits, userResumes}, stepUpdate},
		"quick edit, still running":      {[]change{userSuspends, userEdits, userResumes}, stepSuspend},
		"quick edit, pods still there":   {[]change{userSuspends, userEdits, userResumes, jobSetSuspended, statusWritten}, stepNone},
		"quick edit, status behind":      {[]change{userSuspends, userEdits, userResumes, jobSetDrained}, stepNone},
		"quick edit, drained":            {[]change{userSuspends, userEdits, userResumes, jobSetDrained, statusWritten}, stepUpdate},
		"migrated":                       {[]change{unannotated, func(r *record) { r.job.Generation, r.job.Status.ObservedGeneration = 5, 0 }}, stepNone},
		"migrated, then a quick edit":    {[]change{unannotated, userSuspends, userEdits, userResumes, statusWritten}, stepSuspend},
		"annotation lost after an edit":  {[]change{userEdits, jobSetWrittenAt(2), statusWritten, unannotated}, stepNone},
		"JobSet ahead":                   {[]change{userSuspends, jobSetWrittenAt(9)}, stepMarkRestored},
		"restored to a suspension":       {[]change{userSuspends, restoredHere}, stepNone},
		"restored, then resumed":         {[]change{userSuspends, restoredHere, userResumes}, stepNone},
		"restored, then suspended":       {[]change{restoredHere, userSuspends}, stepSuspend},
		"restored with an idle JobSet":   {[]change{suspendedForLong, restoredHere}, stepUpdate},
		"deadline added":                 {[]change{deadline(7200)}, stepNoteDeadline},
		"deadline noted":                 {[]change{deadline(7200), deadlineNoted}, stepNone},
		"deadline removed":               {[]change{deadlineNoted}, stepNoteDeadline},
		"label removed":                  {[]change{func(r *record) { r.jobSet.labelled = false }}, stepRelabel},
		"companion deleted":              {[]change{func(r *record) { r.companionsLost = 1 }}, stepMend},
		"watch has not delivered it yet": {[]change{func(r *record) { r.jobSet.watched = false }}, stepNone},
		"watch never delivered it":       {[]change{func(r *record) { r.jobSet.watched, r.jobSet.seen = false, testStart }}, stepLookUp},
	} {
		if got := nextStep(situation(test.changes...), testNow); got != test.want {
			t.Errorf("%s: got step %q, want %q", name, got, test.want)
		}
	}
}

// TestAnyInterleavingConverges plays users, both loops, JobSet's controller and
// restarts in random order, against a model in which a template is a number.
func TestAnyInterleavingConverges(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := situation()
		wanted, written, everSuspended := 0, 0, false

		children := func() {
			switch due := nextStep(r, testNow); due {
			case stepCreate:
				if mayHaveFinishedUnseen(r) {
					t.Fatalf("seed %d: a replacement was taken for a lost JobSet", seed)
				}
				r.jobSet = situation(jobSetWrittenAt(r.job.Generation)).jobSet
				r.jobSet.suspended, written = r.job.Spec.Suspended(), wanted
			case stepSuspend:
				if !everSuspended {
					t.Fatalf("seed %d: suspended a job that nobody suspended", seed)
				}
				if r.jobSet.suspended = true; !r.jobSet.missesAnEdit(r.job) {
					r.jobSet.writtenAt = new(r.job.Generation)
				}
			case stepUpdate:
				if !r.jobSet.suspended || r.jobSet.hasActiveJobs() {
					t.Fatalf("seed %d: replaced an active JobSet", seed)
				}
				r.jobSet = r.jobSet.removed(witnessed)
			case stepResume:
				if written != wanted {
					t.Fatalf("seed %d: resumed an outdated JobSet", seed)
				}
				r.jobSet.suspended, r.jobSet.writtenAt = false, new(r.job.Generation)
			case stepNone:
			default:
				t.Fatalf("seed %d: unexpected step %q", seed, due)
			}
		}
		status := func() { statusWritten(&r) }
		host := func() {
			if jobSet := r.liveJobSet(); jobSet != nil && jobSet.suspended {
				jobSetDrained(&r)
			} else if jobSet != nil {
				jobSet.counts = situation().jobSet.counts
			}
		}
		restart := func() { r = record{job: r.job, jobSet: r.liveJobSet()} }
		user := func() {
			switch {
			case !r.job.Spec.Suspended():
				userSuspends(&r)
				everSuspended = true
			case random.IntN(2) == 0:
				userEdits(&r)
				wanted++
			default:
				userResumes(&r)
			}
		}

		actors := []func(){children, status, host, restart, user}
		for range 40 {
			actors[random.IntN(len(actors))]()
		}
		for range 5 {
			children()
			host()
			status()
		}
		jobSet := r.liveJobSet()
		if jobSet == nil || written != wanted || jobSet.suspended != r.job.Spec.Suspended() || r.job.Status.ObservedGeneration != r.job.Generation {
			t.Fatalf("seed %d: ended with JobSet %+v of template %d for job %+v of template %d", seed, jobSet, written, r.job, wanted)
		}
	}
}
