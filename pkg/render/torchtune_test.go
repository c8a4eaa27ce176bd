package render

import (
	"strings"
	"testing"
)

func TestTorchTune(t *testing.T) {
	const (
		lora     = "args: [model.lora_attn_modules=q]"
		qlora    = "args: [model.lora_attn_modules=q, model.quantize_base=True]"
		twoGPUs  = ", resourcesPerNode: {limits: {nvidia.com/gpu: 2}}"
		endpoint = "--rdzv_endpoint=job-ranks-0-0.mesh:29500 "
	)
	for _, tc := range []struct{ runtime, trainer, want string }{
		{"llama3.2-1b", "args: []", "full_finetune_single_device --config llama3_2/1B_full_single_device"},
		{"llama3.2-1b", "numProcPerNode: 2", endpoint + "full_finetune_distributed --config llama3_2/1B_full"},
		{"llama3.2-3b", qlora + ", numProcPerNode: 1" + twoGPUs, "lora_finetune_single_device --config llama3_2/3B_qlora_single_device"},
		{"llama3.3-70b", qlora + twoGPUs, endpoint + "lora_finetune_distributed --config llama3_3/70B_qlora"},
		{"qwen2.5-1.5b", "args: [model.lora_attn_modules=q, model.quantize_base=true, model.use_dora=TRUE]", "lora_finetune_single_device --config qwen2_5/1.5B_lora_single_device"},
		{"llama3.2-1b", "args: [model.quantize_base=false, my_output_dir=x]", "full_finetune_single_device --config llama3_2/1B_full_single_device"},

		{"llama3.2-1b", "numNodes: 2", "spec.trainer.numNodes"},
		{"llama3.3-70b", lora + ", numNodes: 2", "spec.trainer.numNodes"},
		{"qwen2.5-1.5b", qlora, "spec.trainer.args"},
		{"llama3.2-1b", qlora + twoGPUs, "spec.trainer.args"},
		{"llama3.2-1b", "args: [epochs=1, output_dir=/x]", "spec.trainer.args[1]"},
		{"llama9-1b", lora, "spec.runtimeRef.name"},
		{"llama3.2-1b-mine", lora, "spec.runtimeRef.name"},
	} {
		t.Run(tc.runtime+" "+tc.trainer, func(t *testing.T) {
			job, rt := scenario{
				runtimeName: "torchtune-" + tc.runtime,
				runtime:     torchPolicy,
				jobSet:      "network: {subdomain: mesh}",
				jobs:        []step{{name: "ranks", role: "trainer", container: "command: [tune, run, recipe, epochs=1, output_dir=/out]"}},
				trainer:     "command: [tune, run], " + tc.trainer,
			}.parse(t)
			plan, errs := Render(job, rt, Settings{})
			if len(errs) > 0 {
				expect(t, errs[0].Field, tc.want)
				return
			}
			expect(t, strings.Join(podIn(plan, "ranks").Containers[0].Command, " "), "tune run "+tc.want+" output_dir=/out")
			if _, found := envIn(plan, "ranks")["PET_MASTER_ADDR"]; found {
				t.Error("want no PET_MASTER_ADDR")
			}
		})
	}
}
