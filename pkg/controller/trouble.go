package controller

import (
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// Reasons of the Blocked condition.
const (
	reasonAPIMissing   = "APIMissing"
	reasonChildRefused = "ChildRefused"
	reasonNameConflict = "NameConflict"
	reasonRenderFailed = "RenderFailed"
)

const (
	firstBackoff = 50 * time.Millisecond
	// maxBackoff keeps the longest wait, with its jitter, at 20 seconds.
	maxBackoff    = 16 * time.Second
	backoffJitter = 0.25
	// maxConflictBackoff is shorter because no watch tells of a stranger's
	// deletion, and because looking again costs the host little.
	maxConflictBackoff = 5 * time.Second
	// leftoverGrace is how long the garbage collector gets to clear away a
	// predecessor's children before the wait counts as trouble.
	leftoverGrace = 3 * time.Second
	// maxMessageLength cuts errors that quote a whole pod template.
	maxMessageLength = 1024
)

// errStale means that a step was decided on knowledge that has been overtaken.
var errStale = errors.New("the job or its children have changed")

var errNoJobSetAPI = &trouble{
	reason:  reasonAPIMissing,
	message: "The cluster does not serve jobset.x-k8s.io/v1alpha2. Install JobSet; the job then starts by itself.",
}

// A trouble is why a job cannot go on, in words for its owner.
type trouble struct {
	reason  string
	message string
	// grace is how long it is expected to last in the normal course of things.
	grace time.Duration
}

func (t *trouble) Error() string { return t.message }

func nameConflict(kind, name string) error {
	return &trouble{
		reason:  reasonNameConflict,
		message: fmt.Sprintf("%s %q exists and does not belong to this job, which waits until it is deleted.", kind, name),
		grace:   leftoverGrace,
	}
}

func stillTerminating(kind, name string) error {
	return &trouble{
		reason:  reasonNameConflict,
		message: fmt.Sprintf("%s %q is still being deleted, and the job waits for its name.", kind, name),
		grace:   leftoverGrace,
	}
}

// creationError explains the host's refusal of a new child.
func creationError(err error, kind, apiVersion, name string) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsAlreadyExists(err):
		// The next attempt looks at whose it is.
		return errStale
	case apierrors.IsNotFound(err):
		return &trouble{
			reason:  reasonAPIMissing,
			message: fmt.Sprintf("The cluster does not serve %s in %s. Install it; the job then starts by itself.", kind, apiVersion),
		}
	}
	return fmt.Errorf("creating %s %q: %w", kind, name, err)
}

// changeError explains a failed change to a child that was known to exist.
func changeError(err error, action, kind, name string) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return errStale
	}
	return fmt.Errorf("%s %s %q: %w", action, kind, name, err)
}

// A failure is a run of unsuccessful attempts at a step.
type failure struct {
	step       step
	generation int64
	attempts   int
	since      time.Time
	// trouble is nil while there is nothing to tell the user.
	trouble *trouble
}

func (f *failure) repeats(due step, job *trainer.TrainJob) bool {
	return f != nil && f.step == due && f.generation == job.Generation
}

// after returns the run with one more failed attempt. f may be nil.
func (f *failure) after(err error, failed step, job *trainer.TrainJob, now time.Time) *failure {
	next := &failure{step: failed, generation: job.Generation, attempts: 1, since: now}
	if f != nil {
		next.trouble = f.trouble
	}
	if f.repeats(failed, job) {
		next.attempts, next.since = f.attempts+1, f.since
	}
	if t := troubleOf(err); t != nil && (next.trouble != nil || now.Sub(next.since) >= t.grace) {
		next.trouble = t
	}
	return next
}

func (f *failure) backoff() time.Duration {
	if f.trouble != nil && f.trouble.reason == reasonNameConflict {
		return min(backoff(f.attempts), maxConflictBackoff)
	}
	return backoff(f.attempts)
}

func troubleOf(err error) *trouble {
	// A job in a namespace that is being deleted is about to go too.
	if errors.Is(err, errStale) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	t := trouble{reason: reasonChildRefused, message: err.Error()}
	if known, ok := errors.AsType[*trouble](err); ok {
		t = *known
	}
	if len(t.message) > maxMessageLength {
		// The field comes first in a validation error and the rule last.
		const half = maxMessageLength/2 - 3
		t.message = strings.ToValidUTF8(t.message[:half]+" ... "+t.message[len(t.message)-half:], "")
	}
	return &t
}

// backoff is the wait after the given number of failed attempts. The jitter
// spreads out the jobs of a sweep that all hit the same quota.
func backoff(attempts int) time.Duration {
	return wait.Jitter(min(firstBackoff<<min(attempts-1, 16), maxBackoff), backoffJitter)
}
