package template

import (
	"k8s.io/apimachinery/pkg/conversion"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// Convert_template_JobSetSpec_To_v1alpha2_JobSetSpec is spelled out so that the
// served versions' generator finds it: generators do not see generated files.
func Convert_template_JobSetSpec_To_v1alpha2_JobSetSpec(in *JobSetSpec, out *jobsetv1alpha2.JobSetSpec, s conversion.Scope) error {
	return autoConvert_template_JobSetSpec_To_v1alpha2_JobSetSpec(in, out, s)
}

// Convert_v1alpha2_JobSetSpec_To_template_JobSetSpec is the reverse.
func Convert_v1alpha2_JobSetSpec_To_template_JobSetSpec(in *jobsetv1alpha2.JobSetSpec, out *JobSetSpec, s conversion.Scope) error {
	return autoConvert_v1alpha2_JobSetSpec_To_template_JobSetSpec(in, out, s)
}

// Convert_template_ReplicatedJob_To_v1alpha2_ReplicatedJob keeps a written zero apart from an unset count.
func Convert_template_ReplicatedJob_To_v1alpha2_ReplicatedJob(in *ReplicatedJob, out *jobsetv1alpha2.ReplicatedJob, s conversion.Scope) error {
	err := autoConvert_template_ReplicatedJob_To_v1alpha2_ReplicatedJob(in, out, s)
	if in.Replicas != nil && *in.Replicas == 0 {
		out.Replicas = trainer.ExplicitZeroReplicas
	}
	return err
}

// Convert_v1alpha2_ReplicatedJob_To_template_ReplicatedJob is the reverse.
func Convert_v1alpha2_ReplicatedJob_To_template_ReplicatedJob(in *jobsetv1alpha2.ReplicatedJob, out *ReplicatedJob, s conversion.Scope) error {
	err := autoConvert_v1alpha2_ReplicatedJob_To_template_ReplicatedJob(in, out, s)
	switch in.Replicas {
	case 0:
		out.Replicas = nil
	case trainer.ExplicitZeroReplicas:
		out.Replicas = new(int32)
	}
	return err
}
