package controller

import (
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/cache"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// A record is all that the controller knows of one job. What it points to is
// never changed, so a copy is a consistent snapshot. Nothing in it has to
// survive a restart.
type record struct {
	job *trainer.TrainJob
	// jobSet is the latest news of the job's own JobSet, its removal included.
	jobSet *jobSetState
	// volcanoGroup is the latest news of the job's own Volcano PodGroup.
	volcanoGroup sighting
	// companionsLost counts the deleted companions that nobody has looked into.
	companionsLost int

	// arrival is when the job was seen being created. It is zero for a job that
	// is older than this controller, and once a first step was tried: only a job
	// that just arrived is sure to have no children yet.
	arrival time.Time
	failure *failure
	// lostAt is the job's resourceVersion at which its JobSet was found lost.
	lostAt string
	// resumed remembers a suspension that may have been too short to reach the status.
	resumed bool

	// patchedFrom is the resourceVersion that our last status write superseded.
	patchedFrom    string
	statusFailures int
	// othersCounted is when any JobSet last began to count its Jobs. Only the status loop's copy has it.
	othersCounted time.Time
	// timedStart is the start whose time to Running has been measured.
	timedStart time.Time
}

func (r record) name() cache.ObjectName {
	return cache.MetaObjectToName(r.job)
}

// liveJobSet is the job's JobSet, unless that is gone or going.
func (r record) liveJobSet() *jobSetState {
	if r.jobSet == nil || r.jobSet.removal != notRemoved {
		return nil
	}
	return r.jobSet
}

func (r record) managedElsewhere() bool {
	return r.job.Spec.ManagedBy == trainer.ManagedByMultiKueue
}

// needsNoAttention holds for another controller's job until it can expire.
func (r record) needsNoAttention() bool {
	return r.managedElsewhere() && r.job.Status.FinalCondition() == nil
}

// A sighting is one version of a child, or its end.
type sighting struct {
	uid     types.UID
	version string
	exists  bool
}

func sightingOf(child metav1.Object, exists bool) sighting {
	return sighting{child.GetUID(), child.GetResourceVersion(), exists && child.GetDeletionTimestamp() == nil}
}

// supersedes orders news that arrives both from watches and in the answers to
// our own requests, either of which can overtake the other.
func supersedes(version, known string) bool {
	order, err := resourceversion.CompareResourceVersion(version, known)
	return err != nil || order > 0
}

// A ledger holds a record for each job that exists.
type ledger struct {
	mu      sync.RWMutex
	records map[cache.ObjectName]*record
}

func newLedger() *ledger {
	return &ledger{records: map[cache.ObjectName]*record{}}
}

func (l *ledger) get(name cache.ObjectName) (record, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if r := l.records[name]; r != nil {
		return *r, true
	}
	return record{}, false
}

func (l *ledger) jobs() []*trainer.TrainJob {
	l.mu.RLock()
	defer l.mu.RUnlock()
	jobs := make([]*trainer.TrainJob, 0, len(l.records))
	for _, r := range l.records {
		jobs = append(jobs, r.job)
	}
	return jobs
}

// open starts a job's record, in place of that of any earlier job of its name.
func (l *ledger) open(r record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.records[r.name()] = &r
}

func (l *ledger) close(name cache.ObjectName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.records, name)
}

// An owner names a job by UID, since its name may have passed to another.
type owner struct {
	name cache.ObjectName
	uid  types.UID
}

func ownerFor(job *trainer.TrainJob) owner {
	return owner{cache.MetaObjectToName(job), job.UID}
}

// amend changes a job's record, and reports false if the job no longer exists.
func (l *ledger) amend(job owner, change func(*record)) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.records[job.name]
	if r == nil || r.job.UID != job.uid {
		return false
	}
	change(r)
	return true
}

func (r *record) noteJobSet(news *jobSetState) {
	known := r.jobSet
	if known != nil && !supersedes(news.ResourceVersion, known.ResourceVersion) {
		// Of the same version, only the watch has something to add: that it has it.
		if !news.watched || news.ResourceVersion != known.ResourceVersion {
			return
		}
	}
	if known != nil && known.watched && known.UID == news.UID && known.removal == notRemoved && !news.watched {
		inherited := *news
		inherited.watched = true
		news = &inherited
	}
	r.jobSet = news
}

func (r *record) noteVolcanoGroup(news sighting) {
	if supersedes(news.version, r.volcanoGroup.version) || !news.exists && news.uid == r.volcanoGroup.uid {
		r.volcanoGroup = news
	}
}
