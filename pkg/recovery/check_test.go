package recovery

import (
	"encoding/json"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

func TestOnlyAnUnfinishedJobIsBehindItsJobSet(t *testing.T) {
	for phase, want := range map[trainer.TrainJobPhase]bool{
		trainer.PhaseRunning: true, trainer.PhaseSuspended: true, trainer.PhaseComplete: false, trainer.PhaseFailed: false,
	} {
		stored, err := runtime.Encode(install.StorageCodec(),
			&trainer.TrainJob{ObjectMeta: metav1.ObjectMeta{Generation: 2}, Status: trainer.TrainJobStatus{Phase: phase}})
		if err != nil {
			t.Fatal(err)
		}
		var job storedJob
		if err := json.Unmarshal(stored, &job); err != nil {
			t.Fatal(err)
		}
		if got := job.behind(Dependent{JobGeneration: 3}); got != want {
			t.Errorf("%s: behind a later JobSet is %t, want %t", phase, got, want)
		}
		if job.behind(Dependent{JobGeneration: 2}) {
			t.Errorf("%s: behind a JobSet of its own generation", phase)
		}
	}
}
