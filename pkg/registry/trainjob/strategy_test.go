package trainjob

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

var longAgo = metav1.NewTime(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))

func TestPrepareForUpdate(t *testing.T) {
	relabel := func(job *trainer.TrainJob) {
		job.Spec.Patches[0].Metadata = &metav1.ObjectMeta{Labels: map[string]string{"a": "b"}}
	}
	for name, tc := range map[string]struct {
		change     func(*trainer.TrainJob)
		generation int64
		template   string
		restamped  bool
	}{
		"nothing":               {func(*trainer.TrainJob) {}, 4, "2", false},
		"annotations dropped":   {func(job *trainer.TrainJob) { job.Annotations = nil }, 4, "2", false},
		"annotation forged":     {func(job *trainer.TrainJob) { job.Annotations[trainer.RuntimeRevisionAnnotation] = "other" }, 4, "2", false},
		"status forged":         {func(job *trainer.TrainJob) { job.Status.ObservedGeneration = 9 }, 4, "2", false},
		"patch time dropped":    {func(job *trainer.TrainJob) { job.Spec.Patches[0].Time = nil }, 4, "2", false},
		"patch time forged":     {func(job *trainer.TrainJob) { job.Spec.Patches[0].Time = new(metav1.Now()) }, 4, "2", false},
		"suspended":             {func(job *trainer.TrainJob) { job.Spec.Suspend = new(true) }, 5, "2", false},
		"time to live":          {func(job *trainer.TrainJob) { job.Spec.TTLSecondsAfterFinished = new(int32(1)) }, 5, "2", false},
		"patch wrapped anew":    {func(job *trainer.TrainJob) { job.Spec.Patches[0].Nesting = "other" }, 5, "2", false},
		"patch content changed": {relabel, 5, "5", true},
		"scaled":                {func(job *trainer.TrainJob) { job.Spec.Trainer = &trainer.Trainer{NumNodes: new(int32(2))} }, 5, "5", false},
	} {
		old := &trainer.TrainJob{
			ObjectMeta: metav1.ObjectMeta{Generation: 4, Annotations: map[string]string{
				trainer.RuntimeRevisionAnnotation: "pinned", trainer.TemplateGenerationAnnotation: "2",
			}},
			Spec:   trainer.TrainJobSpec{Patches: []trainer.Patch{{Manager: "example.com/a", Time: &longAgo}}},
			Status: trainer.TrainJobStatus{ObservedGeneration: 4},
		}
		job := old.DeepCopy()
		tc.change(job)
		newStrategy(Options{}).PrepareForUpdate(t.Context(), job, old)

		if template := job.Annotations[trainer.TemplateGenerationAnnotation]; job.Generation != tc.generation || template != tc.template {
			t.Errorf("%s: generations are %d and %s, want %d and %s", name, job.Generation, template, tc.generation, tc.template)
		}
		if restamped := !job.Spec.Patches[0].Time.Equal(&longAgo); restamped != tc.restamped {
			t.Errorf("%s: the patch's time is %v", name, job.Spec.Patches[0].Time)
		}
		if job.Annotations[trainer.RuntimeRevisionAnnotation] != "pinned" || job.Status.ObservedGeneration != 4 {
			t.Errorf("%s: the client changed %v or %v", name, job.Annotations, job.Status)
		}
	}
}

func TestPrepareForCreateCleansACopiedJob(t *testing.T) {
	job := &trainer.TrainJob{
		ObjectMeta: metav1.ObjectMeta{Generation: 7, Annotations: map[string]string{
			trainer.RuntimeRevisionAnnotation: "another job's", trainer.TemplateGenerationAnnotation: "7",
		}},
		Spec:   trainer.TrainJobSpec{Patches: []trainer.Patch{{Time: &longAgo}, {}}},
		Status: trainer.TrainJobStatus{Conditions: []metav1.Condition{{Type: trainer.ConditionComplete, Status: metav1.ConditionTrue}}},
	}
	newStrategy(Options{}).PrepareForCreate(t.Context(), job)
	if job.Generation != 1 || len(job.Annotations) != 0 || job.Status.Phase != trainer.PhasePending {
		t.Errorf("generation %d, annotations %v, phase %s", job.Generation, job.Annotations, job.Status.Phase)
	}
	if patches := job.Spec.Patches; !patches[0].Time.Equal(&longAgo) || patches[1].Time.IsZero() {
		t.Errorf("patch times are %v and %v, want the given one and now", patches[0].Time, patches[1].Time)
	}
}
