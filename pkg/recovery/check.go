package recovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// ErrWrongStore means that serving from the store would endanger running jobs.
var ErrWrongStore = errors.New("refusing to serve, so that running jobs are not garbage-collected")

const (
	adviseRestore = `
If the volume, --data-dir, --etcd-servers or --etcd-prefix is wrong, correct it. Otherwise run one of:
  trainjob-apiserver restore SNAPSHOT       bring back a snapshot ("trainjob-apiserver snapshots" lists them)`
	adviseKeep = `
  trainjob-apiserver restore --from-store   go on with this store as it is`
	adviseAfresh = `
  trainjob-apiserver start-afresh           go on with no TrainJobs
Each leaves JobSets running. See docs/backup-and-recovery.md.`
)

func refuse(s *store.Store, format string, args ...any) error {
	advice := adviseRestore + adviseKeep + adviseAfresh
	if s.Position().ID == "" {
		advice = adviseRestore + adviseAfresh
	}
	return fmt.Errorf("%w: %s %s.%s", ErrWrongStore, s, fmt.Sprintf(format, args...), advice)
}

// checkRecord needs a record that was read before the store's position, since
// other replicas advance the store first.
func checkRecord(s *store.Store, want record, source hostRecord) error {
	switch have := s.Position(); {
	case want.unfinished != "":
		return fmt.Errorf("%w: %s says that %q has not finished; if it was interrupted, run it again",
			ErrWrongStore, source, "trainjob-apiserver "+want.unfinished)
	case want.ID == "":
		return nil
	case have.ID == "":
		return refuse(s, "is empty, but %s records store %s at checkpoint %d", source, want.ID, want.Checkpoint)
	case have.ID != want.ID:
		return refuse(s, "holds a foreign store, %s; %s records store %s", have.ID, source, want.ID)
	case have.Checkpoint < want.Checkpoint:
		return refuse(s, "is older than it should be: it is at checkpoint %d, but %s records %d", have.Checkpoint, source, want.Checkpoint)
	}
	return nil
}

// checkJobSets catches what the record cannot: its own loss, and a rollback
// to within the moments by which it trails the store. The JobSets must have
// been listed first, so that each one's job is stored or known to be deleted.
func checkJobSets(ctx context.Context, s *store.Store, jobSets []Dependent) error {
	if len(jobSets) == 0 {
		return nil
	}
	jobs, err := storedJobs(ctx, s)
	if err != nil {
		return err
	}
	deleted, err := s.Deleted(ctx)
	if err != nil {
		return err
	}
	var unknown []string
	for _, jobSet := range jobSets {
		if jobSet.Detached || jobSet.Terminating || deleted.Has(jobSet.Owner.UID) {
			continue
		}
		if job, stored := jobs[jobSet.Owner.UID]; !stored || job.behind(jobSet) {
			unknown = append(unknown, jobSet.Namespace+"/"+jobSet.Name)
		}
	}
	switch {
	case len(unknown) == 0:
		return nil
	case s.Position().ID == "":
		return refuse(s, "is empty, but TrainJobs own JobSets (%s); if those are Kubeflow Trainer's, use \"trainjob-apiserver migrate\"", abridge(unknown))
	default:
		return refuse(s, "is foreign or older than it should be: it lacks the TrainJobs, or the changes to them, behind JobSets (%s)", abridge(unknown))
	}
}

// storedJob is the little of a job that the check reads.
type storedJob struct {
	Metadata struct {
		UID        types.UID `json:"uid"`
		Generation int64     `json:"generation"`
	} `json:"metadata"`
	Status struct {
		Phase trainer.TrainJobPhase `json:"phase"`
	} `json:"status"`
}

// behind reports whether the JobSet has seen changes that the job lacks. That
// cannot harm a finished job, and neither the controller nor a restore would mend it.
func (j storedJob) behind(jobSet Dependent) bool {
	finished := j.Status.Phase == trainer.PhaseComplete || j.Status.Phase == trainer.PhaseFailed
	return !finished && j.Metadata.Generation < jobSet.JobGeneration
}

func storedJobs(ctx context.Context, s *store.Store) (map[types.UID]storedJob, error) {
	jobs := map[types.UID]storedJob{}
	err := s.Each(ctx, jobResource, func(stored []byte) error {
		var job storedJob
		err := json.Unmarshal(stored, &job)
		jobs[job.Metadata.UID] = job
		return err
	})
	return jobs, err
}

var jobResource = trainer.Resource("trainjobs")

func abridge(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
