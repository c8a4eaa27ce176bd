package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// Plan is everything that a job needs in the cluster. Each object has its kind,
// the job's namespace, trainer.JobUIDLabel and a controller reference to the job.
type Plan struct {
	JobSet     *jobsetv1alpha2.JobSet
	ConfigMaps []*corev1.ConfigMap
	Secrets    []Secret
	// PodGroup is nil without a gang policy.
	PodGroup *PodGroup
	// Warnings name what is doubtful but can run.
	Warnings []string
}

// Secret leaves the making of keys to whoever creates the object, so that
// rendering stays deterministic and a preview cannot leak one.
type Secret struct {
	// Object has no data.
	Object *corev1.Secret
	// Generate returns fresh random data for Object.
	Generate func() (map[string][]byte, error)
}

// Objects lists the plan, JobSet first, without key material.
func (p *Plan) Objects() []runtime.Object {
	objects := []runtime.Object{p.JobSet}
	for _, configMap := range p.ConfigMaps {
		objects = append(objects, configMap)
	}
	for _, secret := range p.Secrets {
		objects = append(objects, secret.Object)
	}
	if p.PodGroup != nil {
		objects = append(objects, p.PodGroup)
	}
	return objects
}
