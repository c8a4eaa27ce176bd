package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/tools/cache"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

// inUseFinalizer was left on runtimes by Trainer v2.2, and nothing would remove it.
const inUseFinalizer = trainer.GroupName + "/resource-in-use"

// strictDecoder fails on any field that our types would drop.
var strictDecoder = serializer.NewCodecFactory(install.Scheme, serializer.EnableStrict).UniversalDecoder()

// cargo is what moves, in our internal types.
type cargo struct {
	// runtimes are of both kinds.
	runtimes []runtime.Object
	jobs     []pinnedJob
	// notices are for the operator, and stop nothing.
	notices []string
}

type pinnedJob struct {
	*trainer.TrainJob
	runtime *trainer.Runtime
}

func describe(kind string, object metav1.Object) string {
	return kind + " " + cache.MetaObjectToName(object).String()
}

func cannotCarry(obstacles []string) error {
	if len(obstacles) == 0 {
		return nil
	}
	return errors.New("these cannot be carried over; change or delete them, and run this again:\n  " + strings.Join(obstacles, "\n  "))
}

// pack converts a survey, or names everything in it that would lose something.
// It does not validate: what Trainer stored is carried even if we would refuse it.
func pack(s *survey, now time.Time) (*cargo, error) {
	c := &cargo{}
	var jobs []*trainer.TrainJob
	var obstacles []string
	live := map[cache.ObjectName]*trainer.Runtime{}
	for _, object := range s.objects {
		decoded, err := decode(object)
		if err != nil {
			obstacles = append(obstacles, describe(object.GetKind(), object)+": "+err.Error())
		} else if job, isJob := decoded.(*trainer.TrainJob); isJob {
			jobs = append(jobs, job)
		} else {
			rt := trainer.AsRuntime(decoded)
			rt.Finalizers = slices.DeleteFunc(rt.Finalizers, func(finalizer string) bool { return finalizer == inUseFinalizer })
			live[cache.MetaObjectToName(rt)] = rt
			c.runtimes = append(c.runtimes, decoded)
		}
	}
	for _, job := range jobs {
		rt, err := c.runtimeFor(job, s.snapshots[job.UID], live)
		if err != nil {
			obstacles = append(obstacles, describe(trainer.TrainJobKind, job)+": "+err.Error())
		}
		delete(job.Annotations, trainer.TemplateGenerationAnnotation)
		if s.suspendedJobSets[job.UID] && job.Generation > 1 && len(job.Spec.Patches) > 0 {
			// Trainer accepts patches that it then cannot apply. With no pods at
			// stake, have the JobSet rendered again before it resumes.
			metav1.SetMetaDataAnnotation(&job.ObjectMeta, trainer.TemplateGenerationAnnotation, strconv.FormatInt(job.Generation, 10))
		}
		trainer.DeriveStatus(job, nil, now)
		c.jobs = append(c.jobs, pinnedJob{job, rt})
	}
	return c, cannotCarry(obstacles)
}

func decode(object *unstructured.Unstructured) (runtime.Object, error) {
	if !install.Scheme.Recognizes(object.GroupVersionKind()) {
		return nil, errors.New("trainjob-apiserver does not serve this kind")
	}
	object = object.DeepCopy()
	object.SetResourceVersion("")
	encoded, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return runtime.Decode(strictDecoder, encoded)
}

// runtimeFor prefers Trainer's snapshot. Trainer v2.2 took none, and used the live runtime.
func (c *cargo) runtimeFor(job *trainer.TrainJob, snapshot *unstructured.Unstructured, live map[cache.ObjectName]*trainer.Runtime) (*trainer.Runtime, error) {
	ref := job.Spec.RuntimeRef
	key, kind := cache.NewObjectName("", ref.Name), trainer.ClusterTrainingRuntimeKind
	if ref.Kind == trainer.TrainingRuntimeKind {
		key.Namespace, kind = job.Namespace, ref.Kind
	}
	if snapshot != nil {
		text, _, _ := unstructured.NestedString(snapshot.Object, "data", snapshotKey)
		decoded, _, err := strictDecoder.Decode([]byte(text), new(v1alpha1.SchemeGroupVersion.WithKind(kind)), nil)
		if err != nil {
			return nil, fmt.Errorf("its runtime in ConfigMap %s: %w", snapshot.GetName(), err)
		}
		if _, isJob := decoded.(*trainer.TrainJob); isJob {
			return nil, fmt.Errorf("ConfigMap %s holds no runtime", snapshot.GetName())
		}
		rt := trainer.AsRuntime(decoded)
		rt.Namespace, rt.Name = key.Parts()
		return rt, nil
	}
	if rt := live[key]; rt != nil {
		return rt, nil
	}
	if job.Status.FinalCondition() == nil {
		c.notices = append(c.notices, describe(trainer.TrainJobKind, job)+" has neither a runtime nor a snapshot: its JobSet runs on, but no new one can be made.")
	}
	return &trainer.Runtime{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}, nil
}

// unload writes the cargo with its UIDs, times, generations and status.
func (c *cargo) unload(ctx context.Context, into *recovery.Objects) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, rt := range c.runtimes {
		group.Go(func() error { return into.Put(ctx, rt) })
	}
	for _, job := range c.jobs {
		group.Go(func() error {
			if err := into.Pin(ctx, job.TrainJob, job.runtime); err != nil {
				return err
			}
			return into.Put(ctx, job.TrainJob)
		})
	}
	return group.Wait()
}

func (m *migration) printCargo(c *cargo) {
	phases := map[trainer.TrainJobPhase]int{}
	for _, job := range c.jobs {
		phases[trainer.PhaseOf(job.TrainJob)]++
	}
	m.printf("Runtimes: %d. TrainJobs: %d running, %d pending, %d suspended, %d complete, %d failed.", len(c.runtimes),
		phases[trainer.PhaseRunning], phases[trainer.PhasePending], phases[trainer.PhaseSuspended], phases[trainer.PhaseComplete], phases[trainer.PhaseFailed])
	for _, notice := range c.notices {
		m.printf("Note: %s", notice)
	}
}
