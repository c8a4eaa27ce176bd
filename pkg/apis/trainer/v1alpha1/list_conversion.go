package v1alpha1

import (
	"k8s.io/apimachinery/pkg/conversion"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// Convert_trainer_TrainJobList_To_v1alpha1_TrainJobList names each item's kind.
func Convert_trainer_TrainJobList_To_v1alpha1_TrainJobList(in *trainer.TrainJobList, out *TrainJobList, s conversion.Scope) error {
	err := autoConvert_trainer_TrainJobList_To_v1alpha1_TrainJobList(in, out, s)
	out.Items = trainer.ListItems(out.Items, SchemeGroupVersion.WithKind(trainer.TrainJobKind))
	return err
}

// Convert_trainer_TrainingRuntimeList_To_v1alpha1_TrainingRuntimeList names each item's kind.
func Convert_trainer_TrainingRuntimeList_To_v1alpha1_TrainingRuntimeList(in *trainer.TrainingRuntimeList, out *TrainingRuntimeList, s conversion.Scope) error {
	err := autoConvert_trainer_TrainingRuntimeList_To_v1alpha1_TrainingRuntimeList(in, out, s)
	out.Items = trainer.ListItems(out.Items, SchemeGroupVersion.WithKind(trainer.TrainingRuntimeKind))
	return err
}

// Convert_trainer_ClusterTrainingRuntimeList_To_v1alpha1_ClusterTrainingRuntimeList names each item's kind.
func Convert_trainer_ClusterTrainingRuntimeList_To_v1alpha1_ClusterTrainingRuntimeList(in *trainer.ClusterTrainingRuntimeList, out *ClusterTrainingRuntimeList, s conversion.Scope) error {
	err := autoConvert_trainer_ClusterTrainingRuntimeList_To_v1alpha1_ClusterTrainingRuntimeList(in, out, s)
	out.Items = trainer.ListItems(out.Items, SchemeGroupVersion.WithKind(trainer.ClusterTrainingRuntimeKind))
	return err
}
