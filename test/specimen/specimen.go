// Package specimen makes jobs and runtimes, valid and not, for the tests of
// admission. Each is a plain pair with variations from variations.yaml laid
// over it: one for a test of one rule, or several, then damaged at random, for
// the property tests.
package specimen

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

type object = map[string]any

// Variation replaces fields at several depths of the plain pair.
type Variation struct {
	// Parts of the runtime, from the outside in.
	Runtime       object `json:"runtime,omitempty"`
	JobSet        object `json:"jobSet,omitempty"`
	ReplicatedJob object `json:"replicatedJob,omitempty"`
	Job           object `json:"job,omitempty"`
	PodMetadata   object `json:"podMetadata,omitempty"`
	Pod           object `json:"pod,omitempty"`
	Container     object `json:"container,omitempty"`
	// Before are replicated jobs ahead of the trainer's.
	Before []any `json:"before,omitempty"`

	// Parts of the TrainJob. Patch is a pod patch for the trainer's job.
	Metadata object `json:"metadata,omitempty"`
	Spec     object `json:"spec,omitempty"`
	Trainer  object `json:"trainer,omitempty"`
	Patch    object `json:"patch,omitempty"`

	// BadRuntime and BadJob hold part of the error that refuses the one or the other.
	BadRuntime string `json:"badRuntime,omitempty"`
	BadJob     string `json:"badJob,omitempty"`
	// Warning holds part of a warning.
	Warning string `json:"warning,omitempty"`
}

func (v Variation) String() string { return string(mustJSON(v)) }

//go:embed variations.yaml
var variationsFile []byte

// Variations returns all that variations.yaml holds.
func Variations(t testing.TB) []Variation {
	t.Helper()
	var variations []Variation
	if err := yaml.UnmarshalStrict(variationsFile, &variations); err != nil {
		t.Fatal(err)
	}
	return variations
}

// Pair is a job and its runtime, as the server would decode them.
type Pair struct {
	Job     *trainer.TrainJob
	Runtime *trainer.Runtime
	// Text is both as they were written.
	Text string
}

// With returns the plain pair with variations laid over it in order.
func With(t testing.TB, variations ...Variation) Pair {
	t.Helper()
	pair, err := decode(compose(variations))
	if err != nil {
		t.Fatal(err)
	}
	return pair
}

// Parse reads a variation that a test writes inline.
func Parse(t testing.TB, text string) Variation {
	t.Helper()
	var variation Variation
	if err := yaml.UnmarshalStrict([]byte(text), &variation); err != nil {
		t.Fatal(err)
	}
	return variation
}

// Generator returns a source of random pairs that depends only on seed.
func Generator(t testing.TB, seed uint64) func() Pair {
	random, all := rand.New(rand.NewPCG(seed, 0)), Variations(t)
	valid := slices.DeleteFunc(slices.Clone(all), func(v Variation) bool { return v.BadRuntime+v.BadJob != "" })
	return func() Pair {
		for {
			chosen := []Variation{{Metadata: object{"name": strings.Repeat("j", 1+random.IntN(8)*random.IntN(8))}}}
			for range random.IntN(4) {
				chosen = append(chosen, pick(random, valid))
			}
			if random.IntN(4) == 0 {
				chosen = append(chosen, pick(random, all))
			}
			documents := compose(chosen)
			for range random.IntN(3) {
				damage(random, documents)
			}
			// What cannot be decoded never reaches admission.
			if pair, err := decode(documents); err == nil {
				return pair
			}
		}
	}
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// compose returns the runtime and the job, sharing no memory with variations.
func compose(variations []Variation) [2]object {
	part := func(plain object, of func(Variation) object) object {
		for _, variation := range variations {
			maps.Copy(plain, of(variation))
		}
		return plain
	}
	container := part(object{"name": "node", "image": "registry.example.com/train:1"}, func(v Variation) object { return v.Container })
	pod := part(object{"containers": []any{container}}, func(v Variation) object { return v.Pod })
	podMetadata := part(object{}, func(v Variation) object { return v.PodMetadata })
	job := part(object{"template": object{"metadata": podMetadata, "spec": pod}}, func(v Variation) object { return v.Job })
	template := object{"metadata": object{"labels": object{trainer.StepLabel: trainer.TrainerStep}}, "spec": job}
	jobs := []any{part(object{"name": "node", "template": template}, func(v Variation) object { return v.ReplicatedJob })}
	for _, variation := range variations {
		jobs = slices.Concat(variation.Before, jobs)
	}
	jobSet := part(object{"replicatedJobs": jobs}, func(v Variation) object { return v.JobSet })
	runtimeSpec := part(object{"mlPolicy": object{"torch": object{}}, "template": object{"spec": jobSet}}, func(v Variation) object { return v.Runtime })

	spec := object{"runtimeRef": object{"name": "plain", "kind": trainer.TrainingRuntimeKind}}
	if own := part(object{}, func(v Variation) object { return v.Trainer }); len(own) > 0 {
		spec["trainer"] = own
	}
	if patch := part(object{}, func(v Variation) object { return v.Patch }); len(patch) > 0 {
		spec["patches"] = []any{object{"manager": "example.com/user", "jobs": []any{object{"name": "node", "pod": patch}}}}
	}
	var documents [2]object
	_ = json.Unmarshal(mustJSON([]object{
		{"metadata": object{"name": "plain"}, "spec": runtimeSpec},
		{"metadata": part(object{"name": "job"}, func(v Variation) object { return v.Metadata }), "spec": part(spec, func(v Variation) object { return v.Spec })},
	}), &documents)
	return documents
}

var (
	oddStrings = []string{"", "a", "node", "Bad Name", "-a", "a.b", "a/b", "/a", "../a", "0", "-1", "1.5", "Always", "Never", strings.Repeat("a", 64), strings.Repeat("a", 254)}
	oddNumbers = []float64{-1, 0, 1, 2, 3, 11, 101, 512, 65536, 100001, 1<<31 - 1}
)

// damage drops, repeats or replaces one value anywhere in the two specs.
func damage(random *rand.Rand, documents [2]object) {
	var spots []func()
	var visit func(value any, replace func(any))
	visit = func(value any, replace func(any)) {
		switch value := value.(type) {
		case object:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				spots = append(spots, func() { delete(value, key) })
				visit(value[key], func(other any) { value[key] = other })
			}
		case []any:
			for i := range value {
				spots = append(spots, func() { replace(append(slices.Clone(value), value[i])) })
				visit(value[i], func(other any) { value[i] = other })
			}
		case string:
			spots = append(spots, slices.Repeat([]func(){func() { replace(pick(random, oddStrings)) }}, 3)...)
		case float64:
			spots = append(spots, slices.Repeat([]func(){func() { replace(pick(random, oddNumbers)) }}, 3)...)
		case bool:
			spots = append(spots, func() { replace(!value) })
		}
	}
	visit(documents[0]["spec"], nil)
	visit(documents[1]["spec"], nil)
	pick(random, spots)()
}

var decoder = serializer.NewCodecFactory(install.Scheme, serializer.EnableStrict).UniversalDecoder()

func decode(documents [2]object) (Pair, error) {
	pair := Pair{Job: &trainer.TrainJob{}, Runtime: &trainer.Runtime{}}
	for i, into := range []runtime.Object{pair.Runtime, pair.Job} {
		documents[i]["apiVersion"] = trainer.GroupName + "/v1alpha2"
		documents[i]["kind"] = []string{trainer.TrainingRuntimeKind, trainer.TrainJobKind}[i]
		text := mustJSON(documents[i])
		if err := runtime.DecodeInto(decoder, text, into); err != nil {
			return pair, fmt.Errorf("%w in %s", err, text)
		}
		pair.Text += "---\n" + string(text) + "\n"
	}
	pair.Runtime.Namespace, pair.Job.Namespace, pair.Job.UID = "team", "team", "00000000-0000-0000-0000-000000000001"
	return pair, nil
}

func mustJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
