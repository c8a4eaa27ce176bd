package render

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// The models that TorchTune has configs for, as it names them.
const (
	llama1B  = "llama3_2/1B"
	llama3B  = "llama3_2/3B"
	llama70B = "llama3_3/70B"
	qwen     = "qwen2_5/1.5B"
)

// A tuneMode is spelled as in the names of TorchTune's configs.
type tuneMode string

const (
	tuneFull  tuneMode = "full"
	tuneLoRA  tuneMode = "lora"
	tuneQLoRA tuneMode = "qlora"
)

var (
	tuneCommand = []string{"tune", "run"}
	tuneModels  = []string{llama1B, llama3B, llama70B, qwen}
	// tunePathKeys say where the runtime's volumes hold the model and its output.
	tunePathKeys = []string{"output_dir", "tokenizer.path", "tokenizer.merges_file", "checkpointer.checkpoint_dir"}
)

func (d *draft) isTorchTune() bool {
	return slices.Equal(d.trainer.Command, tuneCommand)
}

// completeTuneCommand adds the recipe and config that suit the job's shape.
func (d *draft) completeTuneCommand(c *corev1.Container) {
	model, mode := tuneModelOf(d.job.Spec.RuntimeRef.Name), tuneModeOf(c.Args)
	d.checkTuneJob(model, mode)

	if d.nodes > 1 || d.torchProcesses() > 1 {
		c.Command = append(c.Command, "--rdzv_endpoint="+d.rendezvousEndpoint())
	}
	recipe, config := "full_finetune", model+"_"+string(mode)
	if mode != tuneFull {
		recipe = "lora_finetune"
	}
	switch {
	case d.nodes > 1:
		recipe, config = recipe+"_distributed", config+"_multinode"
	case d.torchProcesses() == 1 || d.gpus == 1:
		recipe, config = recipe+"_single_device", config+"_single_device"
	default:
		recipe += "_distributed"
	}
	c.Command = append(c.Command, recipe, "--config", config)

	if written := nodeContainer(jobNamed(d.runtime.Template.Spec.ReplicatedJobs, d.workers.Name)); written != nil {
		for _, entry := range written.Command {
			if isTunePath(entry) {
				c.Command = append(c.Command, entry)
			}
		}
	}
}

func (d *draft) checkTuneJob(model string, mode tuneMode) {
	argsField := trainerField.Child("args")
	for i, arg := range d.trainer.Args {
		if isTunePath(arg) {
			d.refuse(field.Invalid(argsField.Index(i), arg, "only the runtime may set "+strings.Join(tunePathKeys, ", ")))
		}
	}
	if !slices.Contains(tuneModels, model) {
		d.refuse(field.Invalid(runtimeRefField.Child("name"), d.job.Spec.RuntimeRef.Name,
			"must name the model for TorchTune: one word followed by -llama3.2-1b, -llama3.2-3b, -llama3.3-70b or -qwen2.5-1.5b"))
		return
	}
	switch {
	case d.nodes > 1 && model != llama70B:
		d.refuse(field.Invalid(numNodesField, d.nodes, fmt.Sprintf("must be 1 for %s%s; TorchTune has a multi-node config only for %s", model, d.countOrigin(), llama70B)))
	case d.nodes > 1 && mode != tuneFull:
		d.refuse(field.Invalid(numNodesField, d.nodes, fmt.Sprintf("must be 1 for the LoRA or QLoRA that %s asks for%s", argsField, d.countOrigin())))
	}
	switch {
	case mode != tuneQLoRA || model == llama70B:
	case model == qwen:
		d.refuse(field.Forbidden(argsField, "TorchTune has no QLoRA config for "+qwen+"; leave out model.quantize_base"))
	case d.gpus != 1 && ptr.Deref(d.trainer.NumProcPerNode, 0) != 1:
		d.refuse(field.Forbidden(argsField, fmt.Sprintf("QLoRA on %s runs on a single device; set %s to 1 or ask for one GPU in %s",
			model, trainerField.Child("numProcPerNode"), trainerField.Child("resourcesPerNode"))))
	}
}

// tuneModelOf reads "llama3_2/1B" from "torchtune-llama3.2-1b".
func tuneModelOf(runtimeName string) string {
	parts := strings.Split(runtimeName, "-")
	if len(parts) != 3 {
		return ""
	}
	return strings.ReplaceAll(parts[1], ".", "_") + "/" + strings.ToUpper(parts[2])
}

func tuneModeOf(args []string) tuneMode {
	var quantized, dora, lora bool
	for _, arg := range args {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "model.quantize_base":
			quantized = strings.EqualFold(value, "true")
		case "model.use_dora":
			dora = strings.EqualFold(value, "true")
		}
		lora = lora || strings.Contains(arg, "model.lora_attn_modules")
	}
	switch {
	case quantized && !dora:
		return tuneQLoRA
	case lora:
		return tuneLoRA
	default:
		return tuneFull
	}
}

func isTunePath(arg string) bool {
	key, _, _ := strings.Cut(arg, "=")
	return slices.Contains(tunePathKeys, key)
}
