package install

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/apitesting/roundtrip"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

var addFixtures = flag.String("add-fixtures", "", "write the stored form of each kind, every field filled, to this new folder of testdata")

var storedKinds = []string{trainer.TrainJobKind, trainer.TrainingRuntimeKind, trainer.ClusterTrainingRuntimeKind}

// The files in testdata are bytes that releases have written to etcd. Never
// edit one: when fields are added, add a folder with -add-fixtures.
func TestStoredObjectsOpenWhole(t *testing.T) {
	if *addFixtures != "" {
		writeFixtures(t, filepath.Join("testdata", *addFixtures))
	}
	for _, kind := range storedKinds {
		files, err := filepath.Glob(filepath.Join("testdata", "*", kind+".json"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no fixture of %s: %v", kind, err)
		}
		for _, file := range files {
			stored, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			object, version, err := StorageCodec().Decode(stored, nil, nil)
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			blank, err := Scheme.New(*version)
			if err != nil {
				t.Fatal(err)
			}
			if errs := validation.ValidateDocument(stored, blank); len(errs) > 0 {
				t.Errorf("%s could not be written back: %v", file, errs)
			}
			again, err := runtime.Encode(Codecs.LegacyCodec(version.GroupVersion()), object)
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			if diff := cmp.Diff(jsonTree(t, stored), jsonTree(t, again)); diff != "" {
				t.Errorf("%s (-stored +read):\n%s", file, diff)
			}
		}
	}
}

func jsonTree(t *testing.T, encoded []byte) (tree any) {
	t.Helper()
	if err := json.Unmarshal(encoded, &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

// fillFuncs fill the types that the library cannot.
var fillFuncs = map[reflect.Type]roundtrip.FillFunc{
	reflect.TypeFor[*int]():                fillWith(3),
	reflect.TypeFor[*metav1.Time]():        fillWith(metav1.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)),
	reflect.TypeFor[*resource.Quantity]():  fillWith(resource.MustParse("1500m")),
	reflect.TypeFor[*intstr.IntOrString](): fillWith(intstr.FromString("port")),
	reflect.TypeFor[*metav1.FieldsV1]():    fillWith(*metav1.NewFieldsV1(`{"f:spec":{}}`)),
}

func fillWith[T any](value T) roundtrip.FillFunc {
	return func(_ string, _ int, target any) { *target.(*T) = value }
}

func writeFixtures(t *testing.T, dir string) {
	if err := os.Mkdir(dir, 0o750); err != nil {
		t.Fatal(err)
	}
	for _, kind := range storedKinds {
		object, err := roundtrip.CompatibilityTestObject(Scheme, StorageVersion.WithKind(kind), fillFuncs)
		if err != nil {
			t.Fatal(err)
		}
		stored, err := runtime.Encode(StorageCodec(), object)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, kind+".json"), stored, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
