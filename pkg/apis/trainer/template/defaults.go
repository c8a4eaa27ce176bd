package template

import (
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// SetDefaults_JobSetSpec fills in what JobSet's CRD would, inside the types
// that we take from JobSet and so cannot mark.
func SetDefaults_JobSetSpec(spec *JobSetSpec) {
	if policy := spec.FailurePolicy; policy != nil && policy.RestartStrategy == "" {
		policy.RestartStrategy = jobsetv1alpha2.Recreate
	}
	for _, claims := range spec.VolumeClaimPolicies {
		if retention := claims.RetentionPolicy; retention != nil && retention.WhenDeleted == nil {
			retention.WhenDeleted = ptr.To(jobsetv1alpha2.RetentionPolicyDelete)
		}
	}
}
