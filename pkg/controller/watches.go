package controller

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

const jobSetAPIPollInterval = 2 * time.Second

var (
	configMaps = corev1.SchemeGroupVersion.WithResource("configmaps")
	secrets    = corev1.SchemeGroupVersion.WithResource("secrets")
)

// watches feed the ledger. None resyncs. Secrets are not among them, so that
// the server needs no right to read any.
type watches struct {
	jobs        cache.Controller
	jobSets     cache.Controller
	jobSetStore cache.Store
	companions  []cache.SharedIndexInformer
}

func (c *Controller) newWatches() watches {
	var w watches
	_, w.jobs = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: c.options.Jobs,
		ObjectType:    &trainer.TrainJob{},
		Handler:       handler(c.jobChanged, c.jobDeleted),
	})
	w.jobSetStore, w.jobSets = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				onlyChildren(&options)
				return c.jobSets.JobSets(metav1.NamespaceAll).List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				onlyChildren(&options)
				return c.jobSets.JobSets(metav1.NamespaceAll).Watch(ctx, options)
			},
		},
		ObjectType: &jobsetv1alpha2.JobSet{},
		Transform:  stripJobSet,
		Handler:    handler(c.jobSetChanged, c.jobSetDeleted),
	})
	for _, resource := range []schema.GroupVersionResource{configMaps, render.CoschedulingPodGroups, render.VolcanoPodGroups} {
		w.companions = append(w.companions, c.newCompanionWatch(resource))
	}
	return w
}

// newCompanionWatch keeps trying for as long as the resource's CRD is absent.
// No job waits for it: companions are made and read without it.
func (c *Controller) newCompanionWatch(resource schema.GroupVersionResource) cache.SharedIndexInformer {
	informer := metadatainformer.NewFilteredMetadataInformer(c.metadata, resource, metav1.NamespaceAll, 0, nil, onlyChildren).Informer()
	// These three fail only on an informer that has been started.
	utilruntime.Must(informer.SetTransform(stripCompanion))
	utilruntime.Must(informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if !apierrors.IsNotFound(err) {
			cache.DefaultWatchErrorHandler(ctx, r, err)
		}
	}))
	_, err := informer.AddEventHandler(handler(
		func(old, companion *metav1.PartialObjectMetadata, _ bool) {
			if old != nil && ownerOf(old) != ownerOf(companion) {
				c.companionSeen(resource, old, false)
			}
			c.companionSeen(resource, companion, true)
		},
		func(companion *metav1.PartialObjectMetadata, _ removal) { c.companionSeen(resource, companion, false) },
	))
	utilruntime.Must(err)
	return informer
}

func onlyChildren(options *metav1.ListOptions) {
	options.LabelSelector = trainer.JobUIDLabel
}

func stripJobSet(object any) (any, error) {
	jobSet, isWhole := object.(*jobsetv1alpha2.JobSet)
	if !isWhole {
		return object, nil
	}
	state := summarize(jobSet, time.Now())
	state.watched = true
	return state, nil
}

func stripCompanion(object any) (any, error) {
	if companion, ok := object.(*metav1.PartialObjectMetadata); ok {
		identity := identityOf(companion)
		identity.OwnerReferences, identity.DeletionTimestamp = companion.OwnerReferences, companion.DeletionTimestamp
		companion.ObjectMeta = identity
	}
	return object, nil
}

// handler gives an informer's notifications their type. old is nil for an addition.
func handler[T any](changed func(old, current *T, listed bool), deleted func(*T, removal)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(object any, listed bool) { changed(nil, object.(*T), listed) },
		UpdateFunc: func(old, current any) { changed(old.(*T), current.(*T), false) },
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				deleted(missed.Obj.(*T), unwitnessed)
			} else {
				deleted(object.(*T), witnessed)
			}
		},
	}
}

// watch fills the ledger, jobs first so that children find their records.
func (c *Controller) watch(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()

	running.Go(func() { c.watches.jobs.RunWithContext(ctx) })
	if !cache.WaitForCacheSync(ctx.Done(), c.watches.jobs.HasSynced) {
		return
	}
	for _, informer := range c.watches.companions {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	if wait.PollUntilContextCancel(ctx, jobSetAPIPollInterval, true, c.hostServesJobSets) != nil {
		return
	}
	running.Go(func() { c.watches.jobSets.RunWithContext(ctx) })
	if cache.WaitForCacheSync(ctx.Done(), c.watches.jobSets.HasSynced) {
		c.jobSetAPIMissing.Store(false)
		c.activate()
	}
}

func (c *Controller) hostServesJobSets(ctx context.Context) (bool, error) {
	err := c.host.Discovery().RESTClient().Get().AbsPath("/apis", jobsetv1alpha2.GroupVersion.String()).Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err):
		if !c.jobSetAPIMissing.Swap(true) {
			klog.FromContext(ctx).Error(errNoJobSetAPI, "No job can start")
			c.activate()
		}
	case err != nil && ctx.Err() == nil:
		klog.FromContext(ctx).Error(err, "Cannot tell whether the host serves JobSets")
	}
	return err == nil, nil
}

func (c *Controller) activate() {
	c.active.Store(true)
	for _, job := range c.ledger.jobs() {
		name := cache.MetaObjectToName(job)
		c.wake(name)
		c.retryNow(name)
	}
}

func (c *Controller) jobChanged(old, job *trainer.TrainJob, listed bool) {
	name := cache.MetaObjectToName(job)
	if old != nil && old.UID == job.UID {
		c.ledger.amend(ownerFor(job), func(r *record) {
			r.job = job
			r.resumed = r.resumed || old.Spec.Suspended() && !job.Spec.Suspended()
			r.timeRunning(old, time.Now())
		})
		c.announce(job, transitions(old, job)...)
		c.wake(name)
		return
	}

	r := record{job: job}
	if !listed && job.Status.ObservedGeneration == 0 {
		r.arrival = time.Now()
	}
	c.ledger.open(r)
	// The JobSet can be here first if another controller made it.
	if jobSet, exists, _ := c.watches.jobSetStore.GetByKey(name.String()); exists {
		c.jobSetChanged(nil, jobSet.(*jobSetState), false)
	}
	c.wake(name)
}

func (c *Controller) jobDeleted(job *trainer.TrainJob, _ removal) {
	name := cache.MetaObjectToName(job)
	c.ledger.close(name)
	c.queue.dropTimer(task{job: name, loop: statusLoop})
}

func (c *Controller) jobSetChanged(old, jobSet *jobSetState, _ bool) {
	if old != nil && old.owner != jobSet.owner {
		c.jobSetDeleted(old, unwitnessed)
	}
	if old != nil && !old.reportsJobs() && jobSet.reportsJobs() {
		c.lastCounted.Store(jobSet.seen.UnixNano())
	}
	if jobSet.Name == jobSet.owner.name.Name && c.ledger.amend(jobSet.owner, func(r *record) { r.noteJobSet(jobSet) }) {
		c.wake(jobSet.owner.name)
	}
}

// jobSetDeleted is also called for a JobSet that only lost its label. The step
// that follows looks before it creates, and finds it again.
func (c *Controller) jobSetDeleted(jobSet *jobSetState, how removal) {
	isOurs := jobSet.Name == jobSet.owner.name.Name && c.ledger.amend(jobSet.owner, func(r *record) {
		if how == witnessed {
			r.noteJobSet(jobSet.removed(how))
		} else if r.jobSet != nil && r.jobSet.UID == jobSet.UID {
			r.jobSet = r.jobSet.removed(how)
		}
	})
	if isOurs {
		c.wake(jobSet.owner.name)
	}
	c.retryNow(cache.MetaObjectToName(jobSet))
}

func (c *Controller) companionSeen(resource schema.GroupVersionResource, companion metav1.Object, exists bool) {
	job := ownerOf(companion)
	isOurs := c.ledger.amend(job, func(r *record) {
		if resource == render.VolcanoPodGroups && companion.GetName() == job.name.Name {
			r.noteVolcanoGroup(sightingOf(companion, exists))
		}
		// A suspended job's companions are checked when it resumes.
		if !exists && !r.job.Spec.Suspended() {
			r.companionsLost++
		}
	})
	if isOurs {
		c.wake(job.name)
	} else if !exists {
		c.retryNow(job.name)
	}
}
