package migrate

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// reverse gives the cluster back to Trainer, from any stage.
func (m *migration) reverse(ctx context.Context, execute bool) error {
	if m.state.stage == notBegun {
		m.printf("There is no migration to reverse.")
		return nil
	}
	if m.state.stage == finished {
		// Kueue may have been installed, removed or resized since.
		m.state.Kueue = nil
	}
	if err := m.findKueue(ctx); err != nil {
		return err
	}

	successors := map[types.UID]metav1.Object{}
	steps := []step{{"Find the TrainJobs, which are still Trainer's", func(ctx context.Context) error {
		jobs, err := m.list(ctx, jobResource, nil)
		for _, job := range jobs {
			successors[job.GetUID()] = job
		}
		return errors.Join(err, m.freeze(ctx))
	}}}
	if m.state.stage != begun {
		load, err := m.readStore(ctx)
		if err != nil {
			return err
		}
		m.printCargo(load)
		steps = []step{
			{"Stop Kueue (" + nameAll(m.state.Kueue) + "), freeze writes and retire the store", m.retireStore},
			{"Detach JobSets, their companions and Kueue's Workloads from their TrainJobs", m.detachFromUnserved},
			{"Replace our APIServices with Trainer's CRDs", m.restoreCRDs},
			{"Create the TrainJobs and runtimes, with new UIDs", func(ctx context.Context) error { return m.recreate(ctx, load, successors) }},
		}
	}
	controllers := slices.Concat(m.state.Trainer, m.state.Kueue)
	steps = append(steps,
		step{"Attach JobSets, their companions and Kueue's Workloads to their TrainJobs", func(ctx context.Context) error { return m.attach(ctx, successors) }},
		step{"Restore Trainer's webhooks, allow writes, and start Trainer and Kueue (" + nameAll(controllers) + ")", func(ctx context.Context) error {
			// From here on the CRDs hold the truth again.
			if err := m.saveState(ctx, begun); err != nil {
				return err
			}
			if err := errors.Join(m.restoreTrainerWebhooks(ctx), m.thaw(ctx), m.start(ctx, controllers)); err != nil {
				return err
			}
			return m.kube.CoreV1().ConfigMaps(m.Namespace).Delete(ctx, name, metav1.DeleteOptions{})
		}})
	if err := m.perform(ctx, execute, steps); err != nil || !execute {
		return err
	}
	m.printf("Kubeflow Trainer has its jobs back.")
	return nil
}

// readStore fails if the store holds a live job that Trainer cannot take.
func (m *migration) readStore(ctx context.Context) (*cargo, error) {
	if _, err := m.servedJobs(ctx); err == nil {
		return nil, errors.New("trainjob-apiserver is running; stop it first")
	}
	opened, err := store.Open(ctx, m.Store)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if err := m.CheckStore(ctx, opened, reverseInvocation); err != nil {
		return nil, err
	}
	objects, err := recovery.OpenObjects(opened)
	if err != nil {
		return nil, err
	}
	defer objects.Close()

	load := &cargo{}
	for _, kind := range trainer.RuntimeKinds {
		list, err := objects.List(ctx, kind.Name)
		if err != nil {
			return nil, err
		}
		items, err := meta.ExtractList(list)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if rt := trainer.AsRuntime(item); trainerCanRun(rt) {
				load.runtimes = append(load.runtimes, item)
			} else {
				load.notices = append(load.notices, describe(kind.Name, rt)+" stays behind: Trainer has only Open MPI.")
			}
		}
	}
	jobs, err := objects.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	var obstacles []string
	for i := range jobs {
		job := &jobs[i]
		pin, err := objects.Revisions.Get(ctx, job)
		if err != nil {
			return nil, err
		}
		if !trainerCanRun(pin.Runtime) && job.Status.FinalCondition() == nil {
			obstacles = append(obstacles, describe(trainer.TrainJobKind, job)+": Trainer has only Open MPI")
		}
		load.jobs = append(load.jobs, pinnedJob{job, pin.Runtime})
	}
	return load, cannotCarry(obstacles)
}

func trainerCanRun(rt *trainer.Runtime) bool {
	policy := rt.Spec.MLPolicy
	return policy == nil || policy.MPI == nil || policy.MPI.MPIImplementation == trainer.MPIImplementationOpenMPI
}

const reverseInvocation = "migrate reverse --execute"

// retireStore leaves the store marked as being replaced, so that no server answers from it again.
func (m *migration) retireStore(ctx context.Context) error {
	if m.state.stage == imported {
		// Trainer's CRDs may be half deleted; see it through, so that there is one way back.
		if err := m.cutOver(ctx); err != nil {
			return err
		}
	}
	if err := m.saveState(ctx, reversing); err != nil {
		return err
	}
	if err := errors.Join(m.stop(ctx, m.state.Kueue), m.freeze(ctx)); err != nil {
		return err
	}
	return m.Retire(ctx, reverseInvocation)
}

func (m *migration) restoreCRDs(ctx context.Context) error {
	apiServices := m.metadata.Resource(apiServiceResource)
	for _, version := range install.Versions {
		service, err := apiServices.Get(ctx, apiServiceName(version), metav1.GetOptions{})
		if err == nil && !managedByHost(service) {
			err = apiServices.Delete(ctx, service.Name, metav1.DeleteOptions{})
		}
		if ignoreNotFound(err) != nil {
			return err
		}
	}
	for _, crd := range m.state.CRDs {
		if _, err := m.dynamic.Resource(crdResource).Create(ctx, crd, metav1.CreateOptions{}); ignoreExisting(err) != nil {
			return err
		}
		err := m.await(ctx, func(ctx context.Context) error {
			_, err := m.dynamic.Resource(resourceOf(crd)).List(ctx, metav1.ListOptions{Limit: 1})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
