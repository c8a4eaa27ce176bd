package migrate

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
)

const (
	// name is that of the state's ConfigMap, the freeze and our field manager.
	name = "trainjob-apiserver-migration"

	stageKey    = "stage"
	originalKey = "original.json.gz"
)

// stage says where the truth about the jobs is.
type stage string

const (
	notBegun stage = ""
	// begun: in Trainer's CRDs.
	begun stage = "begun"
	// imported: in our store, and perhaps still in the CRDs.
	imported stage = "imported"
	// moved: in our store. The CRDs are gone and dependents are still detached.
	moved    stage = "moved"
	finished stage = "finished"
	// reversing: in our store, and on its way back.
	reversing stage = "reversing"
)

type state struct {
	stage stage
	original
}

// original is what the migration takes away from the host, kept for reversing it.
type original struct {
	CRDs     []*unstructured.Unstructured `json:"crds"`
	Webhooks []*unstructured.Unstructured `json:"webhooks"`
	Trainer  []controller                 `json:"trainer"`
	Kueue    []controller                 `json:"kueue"`
}

func (m *migration) loadState(ctx context.Context) error {
	record, err := m.kube.CoreV1().ConfigMaps(m.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return ignoreNotFound(err)
	}
	m.state.stage = stage(record.Data[stageKey])
	unpacked, err := gzip.NewReader(bytes.NewReader(record.BinaryData[originalKey]))
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(&m.state.original)
	}
	if err != nil {
		return fmt.Errorf("ConfigMap %s/%s is damaged: %w", m.Namespace, name, err)
	}
	return nil
}

func (m *migration) saveState(ctx context.Context, reached stage) error {
	// Trainer's CRDs are several times a ConfigMap's size until compressed.
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := json.NewEncoder(packer).Encode(&m.state.original); err != nil {
		return err
	}
	if err := packer.Close(); err != nil {
		return err
	}
	record := corev1apply.ConfigMap(name, m.Namespace).
		WithData(map[string]string{stageKey: string(reached)}).
		WithBinaryData(map[string][]byte{originalKey: packed.Bytes()})
	if _, err := m.kube.CoreV1().ConfigMaps(m.Namespace).Apply(ctx, record, applyOptions); err != nil {
		return fmt.Errorf("recording the migration's progress: %w", err)
	}
	m.state.stage = reached
	return nil
}

var applyOptions = metav1.ApplyOptions{FieldManager: name, Force: true}

// remember adds to kept, ready to be created again, the objects that it lacks.
func remember(kept, live []*unstructured.Unstructured) []*unstructured.Unstructured {
	for _, object := range live {
		same := func(other *unstructured.Unstructured) bool {
			return other.GetKind() == object.GetKind() && other.GetName() == object.GetName()
		}
		if slices.ContainsFunc(kept, same) {
			continue
		}
		object = object.DeepCopy()
		clearIdentity(object)
		object.SetManagedFields(nil)
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		unstructured.RemoveNestedField(object.Object, "status")
		kept = append(kept, object)
	}
	return kept
}

// clearIdentity removes what the host refuses on a create.
func clearIdentity(object metav1.Object) {
	object.SetUID("")
	object.SetResourceVersion("")
}
