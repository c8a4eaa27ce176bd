package render

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// The fields that rendering can find fault with. A fault of the runtime is
// reported at the job's reference to it.
var (
	runtimeRefField = field.NewPath("spec", "runtimeRef")
	trainerField    = field.NewPath("spec", "trainer")
	numNodesField   = trainerField.Child("numNodes")
)

// draft is a plan in the making, with the facts that plugins read.
type draft struct {
	// These are the caller's, and read-only.
	job      *trainer.TrainJob
	runtime  *trainer.TrainingRuntimeSpec
	trainer  trainer.Trainer  // zero if the job has none
	policy   trainer.MLPolicy // zero if the runtime has none
	settings Settings

	// layout points into plan.JobSet.
	layout
	// gpus and cpus are those of one node's final container.
	gpus, cpus int64

	plan *Plan
	errs field.ErrorList
}

func (d *draft) refuse(err *field.Error) {
	d.errs = append(d.errs, err)
}

func (d *draft) warn(path *field.Path, format string, args ...any) {
	d.plan.Warnings = append(d.plan.Warnings, path.String()+": "+fmt.Sprintf(format, args...))
}

func (d *draft) refuseRuntime(detail string) {
	d.refuse(field.Invalid(runtimeRefField, d.job.Spec.RuntimeRef.Name, detail))
}

func (d *draft) jobs() []jobsetv1alpha2.ReplicatedJob {
	return d.plan.JobSet.Spec.ReplicatedJobs
}

// childMeta is the metadata of the object named after the job, plus suffix.
func (d *draft) childMeta(suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:            d.job.Name + suffix,
		Namespace:       d.job.Namespace,
		Labels:          map[string]string{trainer.JobUIDLabel: string(d.job.UID)},
		OwnerReferences: []metav1.OwnerReference{trainer.ControllerRef(d.job)},
	}
}

// addConfigMap returns the new ConfigMap's name.
func (d *draft) addConfigMap(suffix string, data map[string]string) string {
	configMap := &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: d.childMeta(suffix),
		Data:       data,
	}
	d.plan.ConfigMaps = append(d.plan.ConfigMaps, configMap)
	return configMap.Name
}

// addSecret returns the new Secret's name.
func (d *draft) addSecret(suffix string, secretType corev1.SecretType, generate func() (map[string][]byte, error)) string {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: d.childMeta(suffix),
		Type:       secretType,
		Immutable:  new(true),
	}
	d.plan.Secrets = append(d.plan.Secrets, Secret{Object: secret, Generate: generate})
	return secret.Name
}
