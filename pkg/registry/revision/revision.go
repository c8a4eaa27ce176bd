// Package revision keeps the copies of runtimes that jobs are pinned to. A
// revision is immutable, is named by the hash of its content and is shared by
// every job created from that content. Revisions live in the jobs' own etcd, so
// a snapshot that holds a job holds its pin. They are not served as a resource.
package revision

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// Revision is the content of a runtime at one moment. It is read-only.
type Revision struct {
	// Hash is the value of trainer.RuntimeRevisionAnnotation, on pinned jobs and on Runtime.
	Hash    string
	Runtime *trainer.Runtime
}

// Of returns the revision that has rt's present content, and stores nothing.
// It shares memory with rt.
func Of(rt *trainer.Runtime) (*Revision, error) {
	annotations := map[string]string{}
	maps.Copy(annotations, rt.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, trainer.RuntimeRevisionAnnotation)
	content := &trainer.Runtime{
		ObjectMeta: metav1.ObjectMeta{Name: rt.Name, Namespace: rt.Namespace, Labels: rt.Labels, Annotations: annotations},
		Spec:       rt.Spec,
	}

	// Hashes are never recomputed from stored revisions, so a release that
	// changes the internal types only starts new ones.
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(content); err != nil {
		return nil, fmt.Errorf("hashing runtime %q: %w", rt.Name, err)
	}
	hash := hex.EncodeToString(digest.Sum(nil)[:16])
	annotations[trainer.RuntimeRevisionAnnotation] = hash
	return &Revision{Hash: hash, Runtime: content}, nil
}

// HashOf returns the hash that a job is pinned to, or that a stored revision has.
func HashOf(obj metav1.Object) string {
	return obj.GetAnnotations()[trainer.RuntimeRevisionAnnotation]
}
