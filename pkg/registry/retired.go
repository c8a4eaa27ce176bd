package registry

import (
	"bytes"
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

var errTorchProcesses = errors.New(`unknown field "spec.mlPolicy.torch.numProcPerNode": remove it, and set the integer spec.trainer.numProcPerNode on the TrainJob if one process for each GPU or CPU is not what you want`)

// RefuseRetiredFields makes decoding fail on a runtime that sets
// mlPolicy.torch.numProcPerNode. A client that does not ask for strict
// validation would otherwise have the field dropped, and its jobs would run
// with another number of processes than it wrote.
func RefuseRetiredFields(s runtime.NegotiatedSerializer) runtime.NegotiatedSerializer {
	return retiredFieldSerializer{s}
}

type retiredFieldSerializer struct {
	runtime.NegotiatedSerializer
}

func (s retiredFieldSerializer) DecoderToVersion(decoder runtime.Decoder, gv runtime.GroupVersioner) runtime.Decoder {
	return retiredFieldDecoder{s.NegotiatedSerializer.DecoderToVersion(decoder, gv)}
}

type retiredFieldDecoder struct {
	runtime.Decoder
}

func (d retiredFieldDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	obj, gvk, err := d.Decoder.Decode(data, defaults, into)
	if trainer.AsRuntime(obj) != nil && setsTorchProcesses(data) {
		return nil, gvk, errTorchProcesses
	}
	return obj, gvk, err
}

func setsTorchProcesses(data []byte) bool {
	if !bytes.Contains(data, []byte("numProcPerNode")) {
		return false
	}
	var rt struct {
		Spec struct {
			MLPolicy struct {
				Torch struct {
					NumProcPerNode *json.RawMessage `json:"numProcPerNode"`
				} `json:"torch"`
			} `json:"mlPolicy"`
		} `json:"spec"`
	}
	return yaml.Unmarshal(data, &rt) == nil && rt.Spec.MLPolicy.Torch.NumProcPerNode != nil
}
