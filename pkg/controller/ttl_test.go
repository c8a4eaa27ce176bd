package controller

import (
	"context"
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

type deletionRecorder struct {
	jobStore

	deleted bool
}

func (d *deletionRecorder) delete(context.Context, *trainer.TrainJob) error {
	d.deleted = true
	return nil
}

func TestExpire(t *testing.T) {
	unreadable := errors.New("etcd is down")
	for name, test := range map[string]struct {
		job, runtime *int32
		pinError     error
		wantDeleted  bool
		wantAgain    time.Time
		wantError    error
	}{
		"unset is never":       {},
		"the job's":            {job: new(int32(3600)), wantDeleted: true},
		"the runtime's":        {runtime: new(int32(0)), wantDeleted: true},
		"the job's wins":       {job: new(int32(7200)), runtime: new(int32(0)), wantAgain: testStart.Add(2 * time.Hour)},
		"no pinned runtime":    {pinError: apierrors.NewNotFound(trainer.Resource("trainingruntimes"), "gone")},
		"pin cannot be read":   {pinError: unreadable, wantError: unreadable},
		"own needs no runtime": {job: new(int32(0)), pinError: unreadable, wantDeleted: true},
	} {
		store := &deletionRecorder{}
		c := &Controller{jobs: store, options: Options{Pinned: func(context.Context, *trainer.TrainJob) (*trainer.Runtime, error) {
			return &trainer.Runtime{Spec: trainer.TrainingRuntimeSpec{TTLSecondsAfterFinished: test.runtime}}, test.pinError
		}}}
		job := situation().job
		job.Spec.TTLSecondsAfterFinished, job.Status.CompletionTime = test.job, &metav1.Time{Time: testStart}

		again, err := c.expire(t.Context(), job, testNow)
		if store.deleted != test.wantDeleted || !again.Equal(test.wantAgain) || !errors.Is(err, test.wantError) {
			t.Errorf("%s: got deleted %t, again %v, error %v; want %+v", name, store.deleted, again, err, test)
		}
	}
}
