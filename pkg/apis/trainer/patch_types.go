package trainer

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Patch is one manager's changes to the runtime's template.
type Patch struct {
	Manager string
	Time    *metav1.Time
	// Metadata is the JobSet's.
	Metadata *metav1.ObjectMeta
	Jobs     []JobPatch
	Nesting  Nesting
}

// JobPatch changes one replicated job.
type JobPatch struct {
	Name        string
	Metadata    *metav1.ObjectMeta
	PodMetadata *metav1.ObjectMeta
	Pod         *PodPatch
	Nesting     Nesting
}

// Nesting is the innermost of the wrapper objects that a v1alpha1 client wrote
// around a patch's content. It is empty when those were the usual wrappers for
// that content. It changes nothing about the job, and is kept only so that the
// client reads back what it wrote.
type Nesting string

// PodPatch changes a pod template's spec.
type PodPatch struct {
	ServiceAccountName            *string
	Volumes                       []corev1.Volume
	InitContainers                []ContainerPatch
	Containers                    []ContainerPatch
	ImagePullSecrets              []corev1.LocalObjectReference
	SecurityContext               *corev1.PodSecurityContext
	NodeSelector                  map[string]string
	Affinity                      *corev1.Affinity
	Tolerations                   []corev1.Toleration
	SchedulingGates               []corev1.PodSchedulingGate
	SchedulerName                 *string
	TerminationGracePeriodSeconds *int64
	ResourceClaims                []corev1.PodResourceClaim
}

// ContainerPatch changes one container.
type ContainerPatch struct {
	Name            string
	Env             []corev1.EnvVar
	VolumeMounts    []corev1.VolumeMount
	SecurityContext *corev1.SecurityContext
	Resources       *corev1.ResourceRequirements
}

// SameContent reports whether two patches ask for the same, whenever and
// however they were written.
func (p *Patch) SameContent(other *Patch) bool {
	if p.Manager != other.Manager || len(p.Jobs) != len(other.Jobs) || !equality.Semantic.DeepEqual(p.Metadata, other.Metadata) {
		return false
	}
	for i, job := range p.Jobs {
		job.Nesting = other.Jobs[i].Nesting
		if !equality.Semantic.DeepEqual(job, other.Jobs[i]) {
			return false
		}
	}
	return true
}
