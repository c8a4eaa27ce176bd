package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func jobNamed(jobs []jobsetv1alpha2.ReplicatedJob, name string) *jobsetv1alpha2.ReplicatedJob {
	for i := range jobs {
		if jobs[i].Name == name {
			return &jobs[i]
		}
	}
	return nil
}

func jobsOfStep(jobs []jobsetv1alpha2.ReplicatedJob, step string) []*jobsetv1alpha2.ReplicatedJob {
	var found []*jobsetv1alpha2.ReplicatedJob
	for i := range jobs {
		if jobs[i].Template.Labels[trainer.StepLabel] == step {
			found = append(found, &jobs[i])
		}
	}
	return found
}

func podOf(job *jobsetv1alpha2.ReplicatedJob) *corev1.PodSpec {
	return &job.Template.Spec.Template.Spec
}

func containerNamed(containers []corev1.Container, name string) *corev1.Container {
	for i := range containers {
		if containers[i].Name == name {
			return &containers[i]
		}
	}
	return nil
}

// nodeContainer is nil if the job is, or if it has no such container.
func nodeContainer(job *jobsetv1alpha2.ReplicatedJob) *corev1.Container {
	if job == nil {
		return nil
	}
	return containerNamed(podOf(job).Containers, trainer.NodeContainer)
}

// mountVolume replaces any volume of the same name and any mount at the same path.
func mountVolume(pod *corev1.PodSpec, c *corev1.Container, mount corev1.VolumeMount, source corev1.VolumeSource) {
	pod.Volumes = mergeByKey(pod.Volumes, []corev1.Volume{{Name: mount.Name, VolumeSource: source}}, volumeKey, replaceEntry)
	c.VolumeMounts = mergeByKey(c.VolumeMounts, []corev1.VolumeMount{mount}, mountKey, replaceEntry)
}

func hasMountAt(c *corev1.Container, path string) bool {
	for i := range c.VolumeMounts {
		if c.VolumeMounts[i].MountPath == path {
			return true
		}
	}
	return false
}

// runsAsRoot says whose container it is. Where the manifests leave that to the
// image, the answer is assumed.
func runsAsRoot(pod *corev1.PodSpec, c *corev1.Container, assumed bool) bool {
	ofPod := cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{})
	own := cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
	if user := cmp.Or(own.RunAsUser, ofPod.RunAsUser); user != nil {
		return *user == 0
	}
	if nonRoot := cmp.Or(own.RunAsNonRoot, ofPod.RunAsNonRoot); nonRoot != nil && *nonRoot {
		return false
	}
	return assumed
}

func hasFSGroup(pod *corev1.PodSpec) bool {
	return pod.SecurityContext != nil && pod.SecurityContext.FSGroup != nil
}

// keyFileMode is the tightest mode that lets a container read a mounted key.
// The file belongs to root, and to the pod's fsGroup if there is one.
func keyFileMode(pod *corev1.PodSpec, root bool) *int32 {
	switch {
	case root:
		return new(int32(0o400))
	case hasFSGroup(pod):
		return new(int32(0o440))
	default:
		return new(int32(0o444))
	}
}
