package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/conversion"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// wrappers lists, outermost first, the objects that this version puts around a
// patch's content. An index into it is a depth.
type wrappers [4]trainer.Nesting

var (
	patchWrappers = wrappers{"none", "trainingRuntimeSpec", "trainingRuntimeSpec.template", "trainingRuntimeSpec.template.spec"}
	jobWrappers   = wrappers{"none", "template", "template.spec", "template.spec.template"}
)

// nesting records the depth that a client wrote, unless it is the usual one.
func (w wrappers) nesting(written, usual int) trainer.Nesting {
	if written == usual {
		return ""
	}
	return w[written]
}

// depth is how deep to write: as the client did, but deep enough for the content.
func (w wrappers) depth(recorded trainer.Nesting, needed, usual int) int {
	if written := slices.Index(w[:], recorded); written >= 0 {
		return max(written, needed)
	}
	return usual
}

func patchDepths(patch *trainer.Patch) (needed, usual int) {
	switch {
	case len(patch.Jobs) > 0:
		return 3, 3
	case patch.Metadata != nil && patch.Manager == trainer.KueuePatchManager:
		return 2, 3
	case patch.Metadata != nil:
		return 2, 2
	default:
		// Kueue's entry is empty down to template.spec, and Kueue panics without that.
		return 0, 3
	}
}

func jobDepth(job *trainer.JobPatch) int {
	switch {
	case job.Pod != nil || job.PodMetadata != nil:
		return 3
	case job.Metadata != nil:
		return 1
	default:
		return 0
	}
}

// Convert_v1alpha1_TrainJobSpec_To_trainer_TrainJobSpec flattens the patches.
func Convert_v1alpha1_TrainJobSpec_To_trainer_TrainJobSpec(in *TrainJobSpec, out *trainer.TrainJobSpec, s conversion.Scope) error {
	out.Patches = convertEach(in.RuntimePatches, flattenPatch)
	return autoConvert_v1alpha1_TrainJobSpec_To_trainer_TrainJobSpec(in, out, s)
}

// Convert_trainer_TrainJobSpec_To_v1alpha1_TrainJobSpec nests the patches.
func Convert_trainer_TrainJobSpec_To_v1alpha1_TrainJobSpec(in *trainer.TrainJobSpec, out *TrainJobSpec, s conversion.Scope) error {
	out.RuntimePatches = convertEach(in.Patches, nestPatch)
	return autoConvert_trainer_TrainJobSpec_To_v1alpha1_TrainJobSpec(in, out, s)
}

func flattenPatch(in *RuntimePatch) trainer.Patch {
	out, written := trainer.Patch{Manager: in.Manager, Time: in.Time}, 0
	if in.TrainingRuntimeSpec != nil {
		written++
		if template := in.TrainingRuntimeSpec.Template; template != nil {
			written++
			out.Metadata = template.Metadata
			if template.Spec != nil {
				written++
				out.Jobs = convertEach(template.Spec.ReplicatedJobs, flattenJob)
			}
		}
	}
	_, usual := patchDepths(&out)
	out.Nesting = patchWrappers.nesting(written, usual)
	return out
}

func nestPatch(in *trainer.Patch) RuntimePatch {
	out := RuntimePatch{Manager: in.Manager, Time: in.Time}
	needed, usual := patchDepths(in)
	depth := patchWrappers.depth(in.Nesting, needed, usual)
	if depth >= 1 {
		out.TrainingRuntimeSpec = &TrainingRuntimeSpecPatch{}
	}
	if depth >= 2 {
		out.TrainingRuntimeSpec.Template = &JobSetTemplatePatch{Metadata: in.Metadata}
	}
	if depth >= 3 {
		out.TrainingRuntimeSpec.Template.Spec = &JobSetSpecPatch{ReplicatedJobs: convertEach(in.Jobs, nestJob)}
	}
	return out
}

func flattenJob(in *ReplicatedJobPatch) trainer.JobPatch {
	out, written := trainer.JobPatch{Name: in.Name}, 0
	if in.Template != nil {
		written++
		out.Metadata = in.Template.Metadata
		if in.Template.Spec != nil {
			written++
			if pod := in.Template.Spec.Template; pod != nil {
				written++
				out.PodMetadata = pod.Metadata
				out.Pod = convertOptional(pod.Spec, Convert_v1alpha1_PodPatch_To_trainer_PodPatch)
			}
		}
	}
	out.Nesting = jobWrappers.nesting(written, jobDepth(&out))
	return out
}

func nestJob(in *trainer.JobPatch) ReplicatedJobPatch {
	out := ReplicatedJobPatch{Name: in.Name}
	needed := jobDepth(in)
	depth := jobWrappers.depth(in.Nesting, needed, needed)
	if depth >= 1 {
		out.Template = &JobTemplatePatch{Metadata: in.Metadata}
	}
	if depth >= 2 {
		out.Template.Spec = &JobSpecPatch{}
	}
	if depth >= 3 {
		out.Template.Spec.Template = &PodTemplatePatch{
			Metadata: in.PodMetadata,
			Spec:     convertOptional(in.Pod, Convert_trainer_PodPatch_To_v1alpha1_PodPatch),
		}
	}
	return out
}

func convertEach[In, Out any](in []In, convert func(*In) Out) []Out {
	if in == nil {
		return nil
	}
	out := make([]Out, len(in))
	for i := range in {
		out[i] = convert(&in[i])
	}
	return out
}

// convertOptional is for generated conversions that only assign, and so cannot fail.
func convertOptional[In, Out any](in *In, convert func(*In, *Out, conversion.Scope) error) *Out {
	if in == nil {
		return nil
	}
	out := new(Out)
	utilruntime.Must(convert(in, out, nil))
	return out
}
