package recovery

import (
	"context"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/pager"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	jobsetclient "sigs.k8s.io/jobset/client-go/clientset/versioned"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// Restore replaces the store with a snapshot.
func (t Target) Restore(ctx context.Context, snapshot io.ReadSeeker) error {
	header, err := store.VerifySnapshot(snapshot)
	if err != nil {
		return err
	}
	if err := header.Fits(t.Store); err != nil {
		return err
	}
	if _, err := snapshot.Seek(0, io.SeekStart); err != nil {
		return err
	}
	fmt.Fprintf(t.Progress, "Restoring %d objects as of %s.\n", header.Objects, header.Taken.Format(time.RFC3339))
	r, err := t.BeginBlank(ctx, "restore", snapshot)
	if err != nil {
		return err
	}
	return t.reconcile(ctx, r)
}

// RestoreFromStore accepts a store that was refused, as if it had been restored.
func (t Target) RestoreFromStore(ctx context.Context) error {
	r, err := t.BeginInPlace(ctx, "restore --from-store")
	if err != nil {
		return err
	}
	return t.reconcile(ctx, r)
}

// StartAfresh replaces the store with an empty one.
func (t Target) StartAfresh(ctx context.Context) error {
	r, err := t.BeginBlank(ctx, "start-afresh", nil)
	if err != nil {
		return err
	}
	return t.reconcile(ctx, r)
}

// reconcile makes the jobs in the store agree with what runs in the host, lets
// go of what they do not account for, and finishes the replacement.
func (t Target) reconcile(ctx context.Context, r *Replacement) error {
	defer r.Close()
	jobs, err := r.Objects.Jobs(ctx)
	if err != nil {
		return err
	}
	host, err := t.gatherEvidence(ctx, r.Dependents)
	if err != nil {
		return err
	}
	owners := sets.New[types.UID]()
	for i := range jobs {
		job := &jobs[i]
		if err := t.alignStored(ctx, r.Objects, job, host[job.UID]); err != nil {
			return err
		}
		if !disowned(job) {
			owners.Insert(job.UID)
		}
	}

	if _, err := r.Dependents.Detach(ctx, func(job types.UID) bool { return !owners.Has(job) }); err != nil {
		return err
	}
	_, err = r.Dependents.Attach(ctx, func(former types.UID) types.UID {
		if owners.Has(former) {
			return former
		}
		return ""
	})
	if err != nil {
		return err
	}
	if err := t.reportDetached(ctx, r.Dependents); err != nil {
		return err
	}
	if err := r.Finish(ctx); err != nil {
		return err
	}
	fmt.Fprintf(t.Progress, "The store holds %d TrainJobs. Start the server.\n", len(jobs))
	return nil
}

func (t Target) alignStored(ctx context.Context, objects *Objects, job *trainer.TrainJob, host evidence) error {
	if host.hasWorkload && host.jobSet != nil {
		pin, err := objects.Revisions.Get(ctx, job)
		if err != nil {
			return fmt.Errorf("TrainJob %s/%s: %w", job.Namespace, job.Name, err)
		}
		if plan, errs := render.Render(job, &pin.Runtime.Spec, render.Settings{}); len(errs) == 0 {
			host.rendered = plan.JobSet
		}
	}
	before := job.Status.DeepCopy()
	if result := align(job, host, time.Now()); result != unchanged {
		fmt.Fprintf(t.Progress, "TrainJob %s/%s %s.\n", job.Namespace, job.Name, result)
	} else if equality.Semantic.DeepEqual(before, &job.Status) {
		return nil
	}
	return objects.Put(ctx, job)
}

// gatherEvidence counts what an earlier restore detached, so that a better
// snapshot can take it back.
func (t Target) gatherEvidence(ctx context.Context, dependents *Dependents) (map[types.UID]evidence, error) {
	all, err := dependents.List(ctx)
	if err != nil {
		return nil, err
	}
	byJob := map[types.UID]evidence{}
	jobSetOwners := map[types.NamespacedName]types.UID{}
	for _, dependent := range all {
		switch {
		case dependent.Terminating:
		case dependent.Resource == jobSetResource:
			jobSetOwners[types.NamespacedName{Namespace: dependent.Namespace, Name: dependent.Name}] = dependent.Owner.UID
		case dependent.Resource.Group == kueueGroup:
			byJob[dependent.Owner.UID] = evidence{hasWorkload: true}
		}
	}

	client, err := jobsetclient.NewForConfig(t.Host)
	if err != nil {
		return nil, err
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.JobsetV1alpha2().JobSets("").List(ctx, options)
	})
	err = pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		jobSet := item.(*jobsetv1alpha2.JobSet)
		if job, owned := jobSetOwners[types.NamespacedName{Namespace: jobSet.Namespace, Name: jobSet.Name}]; owned {
			jobSet.ManagedFields = nil
			byJob[job] = evidence{jobSet: jobSet, hasWorkload: byJob[job].hasWorkload}
		}
		return nil
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("listing JobSets: %w", err)
	}
	return byJob, nil
}

func (t Target) reportDetached(ctx context.Context, dependents *Dependents) error {
	jobSets, err := dependents.list(ctx, jobSetResource)
	if err != nil {
		return err
	}
	var found bool
	for _, jobSet := range jobSets {
		if jobSet.Detached {
			found = true
			fmt.Fprintf(t.Progress, "JobSet %s/%s has no TrainJob in this store and is left as it is.\n", jobSet.Namespace, jobSet.Name)
		}
	}
	if found {
		fmt.Fprintf(t.Progress, "To list such JobSets again: kubectl get jobsets -A -l %s\n", DetachedLabel)
	}
	return nil
}
