package render

import (
	"strings"
	"testing"
)

func TestPatchMerges(t *testing.T) {
	for name, tc := range map[string]struct{ pod, container, patch, wantPod, wantContainer string }{
		"a volume of the same kind, field by field": {
			pod:     "volumes: [{name: v, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]",
			patch:   "volumes: [{name: v, emptyDir: {sizeLimit: 2Gi}}]",
			wantPod: "volumes: [{name: v, emptyDir: {medium: Memory, sizeLimit: 2Gi}}]",
		},
		"a volume of another kind, whole": {
			pod:     "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]",
			patch:   "volumes: [{name: v, emptyDir: {}}]",
			wantPod: "volumes: [{name: v, emptyDir: {}}]",
		},
		"maps inside a volume": {
			pod:     "volumes: [{name: v, csi: {driver: d, volumeAttributes: {a: x, b: x}}}]",
			patch:   "volumes: [{name: v, csi: {driver: d, volumeAttributes: {b: z}}}]",
			wantPod: "volumes: [{name: v, csi: {driver: d, volumeAttributes: {a: x, b: z}}}]",
		},
		"explicit zeros, inner lists and profiles": {
			pod:     "securityContext: {runAsUser: 5, runAsNonRoot: true, fsGroup: 6, supplementalGroups: [1, 2], seccompProfile: {type: Localhost, localhostProfile: p}}",
			patch:   "securityContext: {runAsUser: 0, runAsNonRoot: false, supplementalGroups: [3], seccompProfile: {type: RuntimeDefault}}",
			wantPod: "securityContext: {runAsUser: 0, runAsNonRoot: false, fsGroup: 6, supplementalGroups: [3], seccompProfile: {type: RuntimeDefault}}",
		},
		"affinity by kind": {
			pod:     "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}]}, podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: b}]}}",
			patch:   "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: c}]}}",
			wantPod: "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: c}]}, podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: b}]}}",
		},
		"a value and a source replace each other": {
			container:     "env: [{name: A, value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: f}}}, {name: C, valueFrom: {fieldRef: {fieldPath: f}}}]",
			patch:         "containers: [{name: node, env: [{name: A, valueFrom: {fieldRef: {fieldPath: f}}}, {name: B, value: b}, {name: C, valueFrom: {secretKeyRef: {key: k}}}]}]",
			wantContainer: "env: [{name: A, valueFrom: {fieldRef: {fieldPath: f}}}, {name: B, value: b}, {name: C, valueFrom: {secretKeyRef: {key: k}}}]",
		},
		"mounts by path": {
			container:     "volumeMounts: [{name: a, mountPath: /d, readOnly: true, subPath: s}]",
			patch:         "containers: [{name: node, volumeMounts: [{name: b, mountPath: /d, subPathExpr: e}, {name: a, mountPath: /e}]}]",
			wantContainer: "volumeMounts: [{name: b, mountPath: /d, readOnly: true, subPathExpr: e}, {name: a, mountPath: /e}]",
		},
		"claims by name": {
			pod:           "resourceClaims: [{name: a, resourceClaimName: one}, {name: b, resourceClaimName: two}]",
			container:     "resources: {claims: [{name: b}]}",
			patch:         "resourceClaims: [{name: a, resourceClaimTemplateName: t}], containers: [{name: node, resources: {claims: [{name: a}]}}]",
			wantPod:       "resourceClaims: [{name: a, resourceClaimTemplateName: t}, {name: b, resourceClaimName: two}]",
			wantContainer: "resources: {claims: [{name: b}, {name: a}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := scenario{
				jobs: []step{{name: "node", pod: tc.pod, container: tc.container}},
				spec: "patches: [{manager: a.io/b, jobs: [{name: node, pod: {" + tc.patch + "}}]}]",
			}.render(t)
			expectYAML(t, podIn(plan, "node"), flow(tc.wantPod, "containers: ["+flow("name: node, image: img", tc.wantContainer)+"]"))
		})
	}
}

func TestLaterPatchWinsButNotOverOurLabel(t *testing.T) {
	plan := scenario{spec: `patches: [
		{manager: a.io/one, metadata: {labels: {a: one, b: one}}},
		{manager: a.io/two, metadata: {labels: {b: two, trainer.kubeflow.org/trainjob-uid: other}}}]`}.render(t)
	expectYAML(t, plan.JobSet.Labels, "{a: one, b: two, trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001}")
}

func TestVariablesFollowThoseTheyReferTo(t *testing.T) {
	for name, tc := range map[string]struct{ runtime, job, want string }{
		"no references":           {"{name: A}, {name: B}", "{name: C}, {name: A}", "A B C"},
		"a replaced entry":        {"{name: OUT}, {name: LOG, value: $(OUT)}", "{name: RUN}, {name: OUT, value: /$(RUN)}", "RUN OUT LOG"},
		"through another":         {"{name: OUT}", "{name: A}, {name: B, value: $(A)}, {name: OUT, value: $(B)}", "A B OUT"},
		"the runtime's reference": {"{name: OUT, value: $(RUN)}", "{name: RUN}", "RUN OUT"},
		"escaped":                 {"{name: OUT, value: $$(RUN) $(RUN}", "{name: RUN}", "OUT RUN"},
		"after an escaped dollar": {"{name: OUT, value: $$$(RUN)}", "{name: RUN}", "RUN OUT"},
		"written forward":         {"{name: A, value: $(B)}, {name: B}", "{name: C, value: $(D)}, {name: D}", "A B C D"},
		"a cycle":                 {"{name: A, value: $(B)}", "{name: B, value: $(A)$(B)}", "B A"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := scenario{jobs: []step{{name: "node", role: "trainer", container: "env: [" + tc.runtime + "]"}}, trainer: "env: [" + tc.job + "]"}.render(t)
			var names []string
			for _, v := range podIn(plan, "node").Containers[0].Env {
				names = append(names, v.Name)
			}
			expect(t, strings.Join(names, " "), tc.want)
		})
	}
}

func TestRuntimeCanReferToInjectedVariables(t *testing.T) {
	plan := scenario{runtime: torchPolicy, jobs: []step{{name: "node", role: "trainer", container: "env: [{name: WORLD, value: $(PET_NNODES)}]"}}}.render(t)
	expectYAML(t, podIn(plan, "node").Containers[0].Env[:2], "[{name: PET_NNODES, value: '1'}, {name: WORLD, value: $(PET_NNODES)}]")
}
