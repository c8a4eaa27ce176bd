package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

const adviseFinish = `Start trainjob-apiserver, then run "trainjob-apiserver migrate finish".`

var apiServiceResource = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// forward takes the objects from Trainer's CRDs into the store, and removes the CRDs.
func (m *migration) forward(ctx context.Context, execute bool, exportPath string) error {
	var steps []step
	switch m.state.stage {
	case finished:
		m.printf("The migration is finished.")
		return nil
	case moved:
		m.printf("The objects are in the store. %s", adviseFinish)
		return nil
	case reversing:
		return errors.New(`the migration is being reversed; finish that with "migrate reverse --execute"`)
	case notBegun, begun:
		found, err := m.plan(ctx)
		if err != nil {
			return err
		}
		steps = []step{
			{"Save an export in " + exportPath, func(ctx context.Context) error {
				if err := os.MkdirAll(filepath.Dir(exportPath), 0o700); err != nil {
					return err
				}
				if err := store.SaveFile(exportPath, found.export); err != nil {
					return err
				}
				return m.saveState(ctx, begun)
			}},
			{"Stop Trainer (" + nameAll(m.state.Trainer) + ") and Kueue (" + nameAll(m.state.Kueue) + ")", func(ctx context.Context) error {
				return m.stop(ctx, slices.Concat(m.state.Trainer, m.state.Kueue))
			}},
			{"Freeze writes to TrainJobs and runtimes, and remove Trainer's webhooks", m.takeOverAdmission},
			{"Detach JobSets, their companions and Kueue's Workloads from their TrainJobs", m.detach},
			{"Copy the TrainJobs and runtimes into the store", func(ctx context.Context) error { return m.importAll(ctx, exportPath) }},
		}
	case imported:
	}
	steps = append(steps, step{"Delete Trainer's CRDs", m.cutOver})
	if err := m.perform(ctx, execute, steps); err != nil || !execute {
		return err
	}
	m.printf("The objects are in the store, and their pods are running. %s", adviseFinish)
	return nil
}

// plan changes nothing, and fails if the migration could not be completed.
func (m *migration) plan(ctx context.Context) (*survey, error) {
	found, err := m.survey(ctx)
	if err != nil {
		return nil, err
	}
	load, err := pack(found, time.Now())
	if err != nil {
		return nil, err
	}
	m.printCargo(load)
	if _, err := m.dependents.List(ctx); err != nil {
		return nil, err
	}
	webhooks, err := m.configurationsWith(ctx, isTrainers)
	if err != nil {
		return nil, err
	}
	m.state.CRDs, m.state.Webhooks = remember(m.state.CRDs, found.crds), remember(m.state.Webhooks, webhooks)
	if m.state.Trainer, err = m.findControllers(ctx, m.state.Trainer, webhooks); err != nil {
		return nil, err
	}
	return found, errors.Join(m.findKueue(ctx), store.CheckIdle(m.Store))
}

func (m *migration) findKueue(ctx context.Context) error {
	webhooks, err := m.configurationsWith(ctx, isKueues)
	if err == nil {
		m.state.Kueue, err = m.findControllers(ctx, m.state.Kueue, webhooks)
	}
	return err
}

func (m *migration) takeOverAdmission(ctx context.Context) error {
	if err := m.freeze(ctx); err != nil {
		return err
	}
	if err := m.removeTrainerWebhooks(ctx); err != nil {
		return err
	}
	return m.await(ctx, m.checkFrozen)
}

// importAll reads the objects again, now that they cannot change.
func (m *migration) importAll(ctx context.Context, exportPath string) error {
	found, err := m.survey(ctx)
	if err != nil {
		return err
	}
	load, err := pack(found, time.Now())
	if err != nil {
		return err
	}
	if err := store.SaveFile(exportPath, found.export); err != nil {
		return err
	}
	replacement, err := m.BeginBlank(ctx, "migrate --execute", nil)
	if err != nil {
		return err
	}
	defer replacement.Close()
	if err := load.unload(ctx, replacement.Objects); err != nil {
		return err
	}
	if err := replacement.Finish(ctx); err != nil {
		return err
	}
	return m.saveState(ctx, imported)
}

func (m *migration) cutOver(ctx context.Context) error {
	// Anything attached now would be deleted with the CRDs, so make sure again,
	// and let the collector see it before it sees the owners go.
	if err := m.freeze(ctx); err != nil {
		return err
	}
	if err := m.detach(ctx); err != nil {
		return err
	}
	if err := m.probeCollector(ctx, m.Namespace, nil); err != nil {
		return err
	}
	if err := m.deleteCRDs(ctx); err != nil {
		return err
	}
	return m.saveState(ctx, moved)
}

func (m *migration) deleteCRDs(ctx context.Context) error {
	crds, err := m.listCRDs(ctx)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		objects, err := m.list(ctx, resourceOf(crd), nil)
		if ignoreNotFound(err) != nil {
			return err
		}
		for _, object := range objects {
			// The finalizers live on in the store.
			if len(object.GetFinalizers()) == 0 {
				continue
			}
			_, err := m.dynamic.Resource(resourceOf(crd)).Namespace(object.GetNamespace()).
				Patch(ctx, object.GetName(), types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{FieldManager: name})
			if ignoreNotFound(err) != nil {
				return fmt.Errorf("releasing %s: %w", describe(object.GetKind(), object), err)
			}
		}
		if err := m.dynamic.Resource(crdResource).Delete(ctx, crd.GetName(), metav1.DeleteOptions{}); ignoreNotFound(err) != nil {
			return err
		}
	}
	// Until the host has withdrawn the CRDs' APIService, it would revert ours.
	return m.await(ctx, func(ctx context.Context) error {
		if crds, err := m.listCRDs(ctx); err != nil || len(crds) > 0 {
			return errors.Join(errors.New("the host is still deleting the CRDs"), err)
		}
		service, err := m.metadata.Resource(apiServiceResource).Get(ctx, apiServiceName(v1alpha1.SchemeGroupVersion), metav1.GetOptions{})
		if err == nil && managedByHost(service) {
			return errors.New("the host still registers the CRDs' API")
		}
		return ignoreNotFound(err)
	})
}

func apiServiceName(version schema.GroupVersion) string { return version.Version + "." + version.Group }

func managedByHost(apiService metav1.Object) bool {
	_, found := apiService.GetLabels()["kube-aggregator.kubernetes.io/automanaged"]
	return found
}

// servedJobs asks in the version that only our server has.
func (m *migration) servedJobs(ctx context.Context) (*metav1.PartialObjectMetadataList, error) {
	return m.metadata.Resource(v1alpha2.SchemeGroupVersion.WithResource(jobResource.Resource)).List(ctx, metav1.ListOptions{})
}

// finish hands everything back to the jobs, once our server answers for them.
func (m *migration) finish(ctx context.Context) error {
	if m.state.stage != moved && m.state.stage != finished {
		return errors.New(`there is no migration to finish; run "trainjob-apiserver migrate --execute" first`)
	}
	jobs := map[types.UID]metav1.Object{}
	steps := []step{
		{"Wait for trainjob-apiserver", func(ctx context.Context) error {
			return m.await(ctx, func(ctx context.Context) error {
				served, err := m.servedJobs(ctx)
				if err != nil {
					return fmt.Errorf("trainjob-apiserver does not answer; install it as docs/migration.md says: %w", err)
				}
				for i := range served.Items {
					jobs[served.Items[i].UID] = &served.Items[i]
				}
				return nil
			})
		}},
		{"Attach JobSets, their companions and Kueue's Workloads to their TrainJobs", func(ctx context.Context) error {
			// This may be another user than the one who began.
			if err := m.freeze(ctx); err != nil {
				return err
			}
			return m.attach(ctx, jobs)
		}},
		{"Allow writes, and start Kueue (" + nameAll(m.state.Kueue) + ")", func(ctx context.Context) error {
			if err := errors.Join(m.thaw(ctx), m.start(ctx, m.state.Kueue)); err != nil {
				return err
			}
			return m.saveState(ctx, finished)
		}},
	}
	if m.state.stage == moved {
		if err := m.perform(ctx, true, steps); err != nil {
			return err
		}
	}
	m.printf("The migration is finished.")
	return nil
}
