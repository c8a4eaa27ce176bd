package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

func TestWhichClaimsAreKept(t *testing.T) {
	r := situation()
	sized := func(size string) corev1.PersistentVolumeClaimSpec {
		return corev1.PersistentVolumeClaimSpec{Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)},
		}}
	}
	template := &corev1.PersistentVolumeClaim{Spec: sized("1Gi")}
	retain := &jobsetv1alpha2.VolumeRetentionPolicy{WhenDeleted: new(jobsetv1alpha2.RetentionPolicyRetain)}

	for name, test := range map[string]struct {
		jobSetLabel, size string
		owner             *metav1.OwnerReference
		retention         *jobsetv1alpha2.VolumeRetentionPolicy
		// byNewJob is without a handover, and afterReplacement with one.
		byNewJob, afterReplacement bool
	}{
		"the JobSet's":           {"job", "1Gi", &metav1.OwnerReference{UID: r.jobSet.UID, Controller: new(true)}, nil, false, true},
		"an earlier JobSet's":    {"job", "1Gi", &metav1.OwnerReference{UID: "earlier", Controller: new(true)}, nil, false, false},
		"retained":               {"job", "1Gi", nil, retain, true, true},
		"retained and expanded":  {"job", "2Gi", nil, retain, false, true},
		"retained, now deleting": {"job", "1Gi", nil, nil, false, false},
		"only shares the name":   {"", "1Gi", nil, retain, false, false},
	} {
		claim := &corev1.PersistentVolumeClaim{Spec: sized(test.size)}
		claim.Spec.VolumeName, claim.Spec.VolumeMode = "bound", new(corev1.PersistentVolumeFilesystem)
		claim.Labels = map[string]string{jobsetv1alpha2.JobSetNameKey: test.jobSetLabel}
		if test.owner != nil {
			claim.OwnerReferences = []metav1.OwnerReference{*test.owner}
		}
		policy := jobsetv1alpha2.VolumeClaimPolicy{RetentionPolicy: test.retention}

		if got := mayMount(claim, template, policy, r.job); got != test.byNewJob {
			t.Errorf("%s: mounted by a new job: got %t", name, got)
		}
		handedOver := handOver(claim, policy, r.jobSet, r.job)
		if got := mayMount(claim, template, policy, r.job); got != test.afterReplacement || handedOver != got {
			t.Errorf("%s: handed over %t, mounted after a replacement %t", name, handedOver, got)
		}
		if handOver(claim, policy, r.jobSet, r.job) {
			t.Errorf("%s: handed over twice", name)
		}
		if test.retention != nil && len(claim.OwnerReferences) > 0 {
			t.Errorf("%s: a retained claim would be deleted with the job", name)
		}
	}
}
