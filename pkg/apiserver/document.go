package apiserver

import (
	"bytes"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

var kindOfResource = map[string]string{
	"trainjobs":               trainer.TrainJobKind,
	"trainingruntimes":        trainer.TrainingRuntimeKind,
	"clustertrainingruntimes": trainer.ClusterTrainingRuntimeKind,
}

// withDocumentCheck refuses a write whose values cannot be decoded, naming their fields.
// It is a filter because an apply and a strategic patch pass no decoder of ours.
func withDocumentCheck(next http.Handler, maxBodyBytes int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := checkDocument(r, maxBodyBytes); err != nil {
			responsewriters.ErrorNegotiated(err, install.Codecs, schema.GroupVersion{Version: "v1"}, w, r)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// checkDocument leaves the body to be read again.
func checkDocument(r *http.Request, maxBodyBytes int64) error {
	info, known := request.RequestInfoFrom(r.Context())
	if !known || r.Method == http.MethodGet || r.Method == http.MethodDelete || r.Body == nil || info.Subresource != "" && info.Subresource != "status" {
		return nil
	}
	kind := schema.GroupVersionKind{Group: info.APIGroup, Version: info.APIVersion, Kind: kindOfResource[info.Resource]}
	if !install.Scheme.Recognizes(kind) {
		return nil
	}
	target, err := install.Scheme.New(kind)
	if err != nil {
		return err
	}
	// One byte past the limit is enough for the handler to refuse the request.
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if errs := validation.ValidateDocument(body, target); len(errs) > 0 {
		return apierrors.NewInvalid(kind.GroupKind(), info.Name, errs)
	}
	return nil
}
