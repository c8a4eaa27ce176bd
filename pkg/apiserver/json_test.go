package apiserver

import (
	"bytes"
	"fmt"
	"math/rand"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

func standardJSON() runtime.Serializer {
	info, _ := runtime.SerializerInfoForMediaType(install.Codecs.SupportedMediaTypes(), runtime.ContentTypeJSON)
	return info.Serializer
}

func expectStandardBytes(t *testing.T, what string, obj runtime.Object) {
	t.Helper()
	want, err := runtime.Encode(standardJSON(), obj)
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	got, err := runtime.Encode(fastJSON{standardJSON()}, obj)
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	if !bytes.Equal(want, got) {
		t.Fatalf("%s (-standard +fast):\n%s", what, cmp.Diff(string(want), string(got)))
	}
}

func TestFastJSONWritesEveryKindAsTheLibraryDoes(t *testing.T) {
	fillers := fuzzer.MergeFuzzerFuncs(metafuzzer.Funcs, func(serializer.CodecFactory) []any {
		return []any{
			func(value *intstr.IntOrString, c randfill.Continue) { *value = intstr.FromInt32(c.Int31()) },
			func(raw *runtime.RawExtension, c randfill.Continue) {
				raw.Raw = fmt.Appendf(nil, `{ "<n>": %d }`, c.Int31())
			},
		}
	})
	for kind := range install.Scheme.AllKnownTypes() {
		if kind.Version == runtime.APIVersionInternal {
			continue
		}
		for seed := range int64(30) {
			obj, err := install.Scheme.New(kind)
			if err != nil {
				t.Fatal(err)
			}
			nilChance := []float64{0.1, 0.5, 0.9}[seed%3]
			fuzzer.FuzzerFor(fillers, rand.NewSource(seed), install.Codecs).NilChance(nilChance).NumElements(0, 2).Fill(obj)
			expectStandardBytes(t, fmt.Sprint(kind, ", seed ", seed), obj)
		}
	}
}

func TestFastJSONEscapesTextAsTheLibraryDoes(t *testing.T) {
	texts := []string{"\u2028\u2029", "\xff\xc3", "\xed\xa0\x80", "\ufffd", "日本語 🚀"}
	for character := range rune(256) {
		texts = append(texts, fmt.Sprintf("%c and, further in, %[1]c", character))
	}
	job := &v1alpha1.TrainJob{}
	for _, text := range texts {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, text, text)
	}
	expectStandardBytes(t, "annotations", job)
}

type writeSizes []int

func (w *writeSizes) Write(p []byte) (int, error) {
	*w = append(*w, len(p))
	return len(p), nil
}

func TestFastJSONStreamsALongList(t *testing.T) {
	list := &v1alpha1.TrainJobList{Items: make([]v1alpha1.TrainJob, 100_000)}
	expectStandardBytes(t, "a long list", list)

	var sizes writeSizes
	if err := (fastJSON{standardJSON()}).Encode(list, &sizes); err != nil {
		t.Fatal(err)
	}
	if len(sizes) < 4 || sizes[0] != 1 || sizes[1] > 2*listChunk {
		t.Errorf("writes of %v bytes, want one byte and then chunks of about %d", sizes, listChunk)
	}
}
