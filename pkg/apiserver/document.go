package apiserver

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/reapply"
)

var kindOfResource = map[string]string{
	"trainjobs":               trainer.TrainJobKind,
	"trainingruntimes":        trainer.TrainingRuntimeKind,
	"clustertrainingruntimes": trainer.ClusterTrainingRuntimeKind,
}

// withDocumentCheck refuses a write whose values cannot be decoded, naming their fields.
// It is a filter because an apply and a strategic patch pass no decoder of ours.
// For the same reason it passes an apply's manifest on to admission.
func withDocumentCheck(next http.Handler, maxBodyBytes int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		document, err := checkDocument(r, maxBodyBytes)
		if err != nil {
			responsewriters.ErrorNegotiated(err, install.Codecs, schema.GroupVersion{Version: "v1"}, w, r)
			return
		}
		if r.Method == http.MethodPatch && strings.HasPrefix(r.Header.Get("Content-Type"), string(types.ApplyYAMLPatchType)) {
			r = r.WithContext(reapply.WithManifest(r.Context(), document))
		}
		next.ServeHTTP(w, r)
	}
}

// checkDocument returns the body, and leaves it to be read again.
func checkDocument(r *http.Request, maxBodyBytes int64) ([]byte, error) {
	info, known := request.RequestInfoFrom(r.Context())
	if !known || r.Method == http.MethodGet || r.Method == http.MethodDelete || r.Body == nil || info.Subresource != "" && info.Subresource != "status" {
		return nil, nil
	}
	kind := schema.GroupVersionKind{Group: info.APIGroup, Version: info.APIVersion, Kind: kindOfResource[info.Resource]}
	if !install.Scheme.Recognizes(kind) {
		return nil, nil
	}
	target, err := install.Scheme.New(kind)
	if err != nil {
		return nil, err
	}
	// One byte past the limit is enough for the handler to refuse the request.
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if errs := validation.ValidateDocument(body, target); len(errs) > 0 {
		return nil, apierrors.NewInvalid(kind.GroupKind(), info.Name, errs)
	}
	return body, nil
}
