package install

import (
	"encoding/json"
	"fmt"
	"math/rand"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/intstr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/template"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
)

// filler makes random objects whose patches have unique keys, as stored ones do.
func filler(seed int64, nilChance float64) *randfill.Filler {
	keys := 0
	key := func() string { keys++; return fmt.Sprint("key-", keys) }
	own := func(serializer.CodecFactory) []any {
		return []any{
			func(p *v1alpha1.RuntimePatch, c randfill.Continue) { c.FillNoCustom(p); p.Manager = key() },
			func(p *v1alpha1.ReplicatedJobPatch, c randfill.Continue) { c.FillNoCustom(p); p.Name = key() },
			func(job *template.ReplicatedJob, c randfill.Continue) {
				c.FillNoCustom(job)
				if job.Replicas != nil {
					*job.Replicas = c.Int31n(4) - 1
				}
			},
			func(value *intstr.IntOrString, c randfill.Continue) { *value = intstr.FromInt32(c.Int31()) },
			func(raw *runtime.RawExtension, c randfill.Continue) {
				raw.Raw = fmt.Appendf(nil, `{"n":%d}`, c.Int31())
			},
		}
	}
	return fuzzer.FuzzerFor(fuzzer.MergeFuzzerFuncs(metafuzzer.Funcs, own), rand.NewSource(seed), Codecs).NilChance(nilChance).NumElements(0, 2)
}

// convert goes through the internal version to each of the versions in turn, and through JSON between them.
func convert(t *testing.T, object runtime.Object, route ...schema.GroupVersion) runtime.Object {
	t.Helper()
	for _, version := range route {
		internal, err := Scheme.ConvertToVersion(object, trainer.SchemeGroupVersion)
		if err != nil {
			t.Fatal(err)
		}
		converted, err := Scheme.ConvertToVersion(internal, version)
		if err != nil {
			t.Fatal(err)
		}
		object = reflect.New(reflect.TypeOf(converted).Elem()).Interface().(runtime.Object)
		if err := json.Unmarshal([]byte(toJSON(t, converted)), object); err != nil {
			t.Fatal(err)
		}
	}
	return object
}

func toJSON(t *testing.T, object runtime.Object) string {
	t.Helper()
	encoded, err := json.MarshalIndent(object, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestRoundTripsLoseNothing(t *testing.T) {
	kinds := []string{
		trainer.TrainJobKind, trainer.TrainingRuntimeKind, trainer.ClusterTrainingRuntimeKind, "TrainJobRender", "TrainJobProgress",
	}
	for _, kind := range kinds {
		for _, version := range Versions {
			t.Run(kind+"/"+version.Version, func(t *testing.T) {
				for seed := range int64(60) {
					original, err := Scheme.New(version.WithKind(kind))
					if err != nil {
						t.Fatal(err)
					}
					filler(seed, []float64{0.1, 0.3, 0.6}[seed%3]).Fill(original)
					original.GetObjectKind().SetGroupVersionKind(version.WithKind(kind))
					// One pass through JSON settles what JSON cannot hold, such as a zero time.
					settled, _ := Scheme.New(version.WithKind(kind))
					if err := json.Unmarshal([]byte(toJSON(t, original)), settled); err != nil {
						t.Fatal(err)
					}
					want := toJSON(t, settled)
					for _, via := range Versions {
						if got := toJSON(t, convert(t, settled, via, version)); got != want {
							t.Fatalf("seed %d, via %s (-want +got):\n%s", seed, via.Version, cmp.Diff(want, got))
						}
					}
				}
			})
		}
	}
}

func TestEveryNestingOfAPatchComesBack(t *testing.T) {
	for patch, annotated := range map[string]bool{
		"trainingRuntimeSpec: {template: {spec: {}}}":                                                                         false, // Kueue's
		"trainingRuntimeSpec: {template: {metadata: {labels: {a: b}}}}":                                                       false,
		"trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {}}}}}]}}}": false,
		"trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node}]}}}":                                           false,
		"":                                    true,
		"trainingRuntimeSpec: {}":             true,
		"trainingRuntimeSpec: {template: {}}": true,
		"trainingRuntimeSpec: {template: {metadata: {}, spec: {}}}":                                                   true,
		"trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {}}]}}}":                     true,
		"trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {}}}]}}}":             true,
		"trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {}}}}]}}}": true,
	} {
		job := &v1alpha1.TrainJob{}
		manifest := "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, spec: {runtimePatches: [{manager: a.io/b, " + patch + "}]}}"
		if err := yaml.UnmarshalStrict([]byte(manifest), job); err != nil {
			t.Fatal(err)
		}
		flat := convert(t, job, v1alpha2.SchemeGroupVersion).(*v1alpha2.TrainJob)
		if _, got := flat.Annotations[v1alpha2.NestingAnnotation]; got != annotated {
			t.Errorf("%q: annotated = %v, want %v", patch, got, annotated)
		}
		if diff := cmp.Diff(toJSON(t, job), toJSON(t, convert(t, flat, v1alpha1.SchemeGroupVersion))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", patch, diff)
		}
	}
}

func TestListsAreShapedLikeACRDs(t *testing.T) {
	for _, version := range Versions {
		for kind, lists := range map[string][2]runtime.Object{
			trainer.TrainJobKind:               {&trainer.TrainJobList{}, &trainer.TrainJobList{Items: make([]trainer.TrainJob, 1)}},
			trainer.TrainingRuntimeKind:        {&trainer.TrainingRuntimeList{}, &trainer.TrainingRuntimeList{Items: make([]trainer.TrainingRuntime, 1)}},
			trainer.ClusterTrainingRuntimeKind: {&trainer.ClusterTrainingRuntimeList{}, &trainer.ClusterTrainingRuntimeList{Items: make([]trainer.ClusterTrainingRuntime, 1)}},
		} {
			for count, list := range lists {
				encoded, err := runtime.Encode(Codecs.LegacyCodec(version), list)
				if err != nil {
					t.Fatal(err)
				}
				var got struct{ Items []runtime.TypeMeta }
				if err := json.Unmarshal(encoded, &got); err != nil {
					t.Fatal(err)
				}
				want := []runtime.TypeMeta{{APIVersion: version.String(), Kind: kind}}[:count]
				if diff := cmp.Diff(want, got.Items); diff != "" {
					t.Errorf("%s %s (-want +got):\n%s", version, kind, diff)
				}
			}
		}
	}
}

// A new release of JobSet may add fields, which runtimes should then accept.
func TestTheTemplateHasJobSetsFields(t *testing.T) {
	tags := func(of reflect.Type) (tags []string) {
		for field := range of.Fields() {
			tags = append(tags, field.Tag.Get("json"))
		}
		return tags
	}
	for ours, theirs := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[template.JobSetSpec]():    reflect.TypeFor[jobsetv1alpha2.JobSetSpec](),
		reflect.TypeFor[template.ReplicatedJob](): reflect.TypeFor[jobsetv1alpha2.ReplicatedJob](),
	} {
		if diff := cmp.Diff(tags(theirs), tags(ours)); diff != "" {
			t.Errorf("%s (-JobSet +ours):\n%s", ours, diff)
		}
	}
}
