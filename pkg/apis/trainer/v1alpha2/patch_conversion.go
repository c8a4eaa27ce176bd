package v1alpha2

import (
	"encoding/json"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/conversion"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// NestingAnnotation carries what this version has no field for: empty wrapper
// objects, such as "trainingRuntimeSpec: {}", that a v1alpha1 client wrote in an
// unusual way. Few jobs have it, and removing it only tidies those wrappers.
const NestingAnnotation = trainer.GroupName + "/v1alpha1-nesting"

// eachNesting visits every patch and job patch under its key in the annotation.
// Neither a manager nor a job name can hold a space.
func eachNesting(patches []trainer.Patch, visit func(key string, nesting *trainer.Nesting)) {
	for i := range patches {
		patch := &patches[i]
		visit(patch.Manager, &patch.Nesting)
		for j := range patch.Jobs {
			visit(patch.Manager+" "+patch.Jobs[j].Name, &patch.Jobs[j].Nesting)
		}
	}
}

// Convert_trainer_TrainJob_To_v1alpha2_TrainJob moves unusual nestings into NestingAnnotation.
func Convert_trainer_TrainJob_To_v1alpha2_TrainJob(in *trainer.TrainJob, out *TrainJob, s conversion.Scope) error {
	if err := autoConvert_trainer_TrainJob_To_v1alpha2_TrainJob(in, out, s); err != nil {
		return err
	}
	out.Annotations = withoutNesting(in.Annotations)
	nestings := map[string]trainer.Nesting{}
	eachNesting(in.Spec.Patches, func(key string, nesting *trainer.Nesting) {
		if *nesting != "" {
			nestings[key] = *nesting
		}
	})
	if len(nestings) == 0 {
		return nil
	}
	encoded, err := json.Marshal(nestings)
	if err != nil {
		return err
	}
	annotations := map[string]string{NestingAnnotation: string(encoded)}
	maps.Copy(annotations, out.Annotations)
	out.Annotations = annotations
	return nil
}

// Convert_v1alpha2_TrainJob_To_trainer_TrainJob takes them out of it again.
func Convert_v1alpha2_TrainJob_To_trainer_TrainJob(in *TrainJob, out *trainer.TrainJob, s conversion.Scope) error {
	if err := autoConvert_v1alpha2_TrainJob_To_trainer_TrainJob(in, out, s); err != nil {
		return err
	}
	encoded, found := in.Annotations[NestingAnnotation]
	if !found {
		return nil
	}
	var nestings map[string]trainer.Nesting
	if err := json.Unmarshal([]byte(encoded), &nestings); err != nil {
		return fmt.Errorf("metadata.annotations[%s] must be left as the server wrote it, or removed: %w", NestingAnnotation, err)
	}
	out.Annotations = withoutNesting(in.Annotations)
	eachNesting(out.Spec.Patches, func(key string, nesting *trainer.Nesting) { *nesting = nestings[key] })
	return nil
}

// withoutNesting leaves its argument alone, which the converted object shares.
func withoutNesting(annotations map[string]string) map[string]string {
	if _, found := annotations[NestingAnnotation]; !found {
		return annotations
	}
	annotations = maps.Clone(annotations)
	delete(annotations, NestingAnnotation)
	return annotations
}

// Convert_trainer_Patch_To_v1alpha2_Patch leaves Nesting to the job's conversion.
func Convert_trainer_Patch_To_v1alpha2_Patch(in *trainer.Patch, out *Patch, s conversion.Scope) error {
	return autoConvert_trainer_Patch_To_v1alpha2_Patch(in, out, s)
}

// Convert_trainer_JobPatch_To_v1alpha2_JobPatch leaves Nesting to the job's conversion.
func Convert_trainer_JobPatch_To_v1alpha2_JobPatch(in *trainer.JobPatch, out *JobPatch, s conversion.Scope) error {
	return autoConvert_trainer_JobPatch_To_v1alpha2_JobPatch(in, out, s)
}
