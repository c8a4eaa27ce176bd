package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestRegistryWritesAJobInEveryWay(t *testing.T) {
	s := newAPISession(t)
	job := apiJob("job", apiRemote)
	s.expect(true, job, "create -f - --dry-run=server -o yaml", "runtime-revision: ")
	s.refuses("get tj job", "NotFound")
	s.expect(true, job, "create -f -", "created")
	s.expect(false, job, "create -f -", "AlreadyExists")
	s.expect(true, strings.Replace(job, "name: job", "generateName: job-", 1), "create -f - -o yaml", `runtime-revision: .* name: job-\w{5} `)

	const state = " -o jsonpath={.metadata.generation},{.spec.suspend}"
	s.prints(`patch tj job --type=merge -p {"spec":{"suspend":true}}`+state, "^2,true$")
	s.prints(`patch tj job --type=json -p [{"op":"replace","path":"/spec/suspend","value":false}]`+state, "^3,false$")
	s.prints(`patch tj job --type=strategic -p {"spec":{"suspend":true}}`+state, "^4,true$")
	s.prints(`patch tj job --type=merge -p {"spec":{"suspend":false}} --dry-run=server`+state, "^5,false$")
	s.prints("label tj job a=b"+state, "^4,true$")
	s.expect(true, job, "replace -f -"+state, "^5,false$")
	s.refuses(`patch tj job --type=merge -p {"metadata":{"resourceVersion":"1"},"spec":{"suspend":true}}`, "Conflict")

	s.run(`patch tj job --type=merge -p {"metadata":{"finalizers":["example.com/hold"]}}`)
	s.run("delete tj job --dry-run=server")
	s.prints("get tj job -o jsonpath={.metadata.deletionTimestamp}", "^$")
	s.run("delete tj job --wait=false")
	s.prints("get tj job -o jsonpath={.metadata.deletionTimestamp}", "Z$")
	s.run(`patch tj job --type=merge -p {"metadata":{"finalizers":null}}`)
	s.refuses("get tj job", "NotFound")
}

func TestRegistryWritesRuntimesOfBothKinds(t *testing.T) {
	s := newAPISession(t)
	for short, kind := range map[string]string{"trt": "TrainingRuntime", "ctrt": "ClusterTrainingRuntime"} {
		name, manifest := short+" "+s.ns, fmt.Sprintf(apiRuntime, kind, s.ns)
		const generation = " -o jsonpath={.metadata.generation}"
		s.expect(true, manifest, "create -f -"+generation, "^1$")
		s.prints("label "+name+" a=b"+generation, "^1$")
		s.prints("patch "+name+` -p {"spec":{"mlPolicy":{"numNodes":3}}}`+generation, "^2$")
		s.refuses("patch "+name+` -p {"spec":{"mlPolicy":{"numNodes":0}}}`, `spec\.mlPolicy\.numNodes`)
		s.prints("get "+name+" -o wide", `^NAME FRAMEWORK NODES IMAGE AGE POLICY GPUS GANG \S+ torch 3 trainer:1 \S+ torch 0 <none>$`)
		s.expect(true, manifest, "replace -f -"+generation, "^3$")
		s.run("delete " + name)
		s.refuses("get "+name, "NotFound")
	}
}

func TestRegistryReportsEveryErrorAtOnce(t *testing.T) {
	s := newAPISession(t)
	job := strings.Replace(apiJob("job", "activeDeadlineSeconds: 0", "trainer: {numNodes: 0, numProcPerNode: 0}"), "id: job", "id: -bad-", 1)
	result := shared.TryKubectl(t, job, "create", "-n", s.ns, "-f", "-")
	for _, path := range []string{"metadata.labels", "spec.activeDeadlineSeconds", "spec.trainer.numNodes", "spec.trainer.numProcPerNode"} {
		if strings.Count(result.Stderr, path+": ") != 1 {
			t.Errorf("want one error about %s in:\n%s", path, result.Stderr)
		}
	}

	s.run("label trt rt trainer.kubeflow.org/support=deprecated")
	s.expect(true, apiJob("job", apiRemote), "create -f -", "Warning: .*deprecated")
}

func TestRegistryNamesUnknownAndRetiredFields(t *testing.T) {
	s := newAPISession(t)
	typo := apiJob("typo", apiRemote, "trainer: {numNode: 2}")
	s.expect(false, typo, "create -f -", `unknown field "spec.trainer.numNode"`)
	s.expect(true, typo, "create -f - --validate=warn", `Warning: unknown field "spec.trainer.numNode"`)
	duplicate := `{"apiVersion":"trainer.kubeflow.org/v1alpha1","kind":"TrainJob","spec":{"suspend":true,"suspend":false}}`
	err := shared.Kube.Discovery().RESTClient().Post().AbsPath(s.path("v1alpha1", "trainjobs")).Param("fieldValidation", "Strict").
		Body([]byte(duplicate)).Do(t.Context()).Error()
	if err == nil || !strings.Contains(err.Error(), `duplicate field "spec.suspend"`) {
		t.Errorf("a duplicate key gave %v", err)
	}

	oldRuntime := strings.Replace(fmt.Sprintf(apiRuntime, "TrainingRuntime", "old"), "torch: {}", "torch: {numProcPerNode: auto}", 1)
	for _, how := range []string{"create", "create --validate=warn", "create --validate=ignore", "apply --server-side --validate=ignore"} {
		s.expect(false, apiJob("old", "trainer: {numProcPerNode: auto}"), how+" -f -", `spec\.trainer\.numProcPerNode`)
		s.expect(false, oldRuntime, how+" -f -", `spec\.mlPolicy\.torch\.numProcPerNode`)
	}
	for _, patchType := range []string{"merge", "strategic"} {
		s.refuses(`patch trt rt --type=`+patchType+` -p {"spec":{"mlPolicy":{"torch":{"numProcPerNode":2}}}}`, `spec\.mlPolicy\.torch\.numProcPerNode`)
	}
}

func TestRegistryNamesAMalformedQuantity(t *testing.T) {
	s := newAPISession(t, apiJob("job", apiRemote))
	const memory = `spec\.trainer\.resourcesPerNode\.limits\[memory\]: Invalid value`
	for _, quantity := range []string{`"4GB"`, `"1e-999999999"`} {
		spec := `{"resourcesPerNode":{"limits":{"memory":` + quantity + `}}}`
		for _, how := range []string{"create", "apply --server-side"} {
			s.expect(false, apiJob("new", "trainer: "+spec), how+" -f -", memory)
		}
		s.refuses(`patch tj job --type=merge -p {"spec":{"trainer":`+spec+`}}`, memory)
		s.refuses(`patch tj job --type=json -p [{"op":"add","path":"/spec/trainer","value":`+spec+`}]`, memory)
	}
}

func TestRegistryKeepsSpecAndStatusApart(t *testing.T) {
	s := newAPISession(t, apiJob("job", apiRemote))
	const state = " -o jsonpath={.spec.suspend},{.metadata.labels.id},{.status.phase},{.status.observedGeneration}"
	const both = ` --type=merge -p {"metadata":{"labels":{"id":"other"}},"spec":{"suspend":true},"status":{"phase":"Failed","observedGeneration":1}}`
	s.prints("patch tj job --dry-run=server"+both+state, "^true,other,,$")
	s.prints("patch tj job --subresource=status"+both+state, "^false,job,,1$")
	s.expect(false, apiJob("absent"), "apply --server-side --subresource=status -f -", "not found")

	const times = "get tj job -o jsonpath={.status.phase},{.status.startTime},{.status.completionTime}"
	s.setStatus("job", apiReady)
	s.prints(times, `^Running,\S+Z,$`)
	s.run(`patch tj job -p {"spec":{"suspend":true}}`)
	s.prints(times, "^Suspended,,$")
	s.run(`patch tj job -p {"spec":{"suspend":false}}`)
	s.setStatus("job", apiFailed)
	s.prints(times, `^Failed,\S+Z,\S+Z$`)
}

func TestRegistryKeepsAFinishedJobFinished(t *testing.T) {
	s := newAPISession(t, apiJob("job", "suspend: true"))
	s.setStatus("job", apiFailed)
	s.refuses(`patch tj job --subresource=status --type=merge -p {"status":{"conditions":null}}`, "finished")
	s.prints("get tj job -o jsonpath={.status.phase}", "^Failed$")
}

func TestRegistryKeepsTheTimeToLiveThroughAPut(t *testing.T) {
	s := newAPISession(t, apiJob("applied", apiRemote, "ttlSecondsAfterFinished: 60"), apiJob("patched", apiRemote))
	s.run(`patch tj patched -p {"spec":{"ttlSecondsAfterFinished":60}}`)
	jobs := shared.Trainer.TrainerV1alpha1().TrainJobs(s.ns)
	for _, name := range []string{"applied", "patched"} {
		job := s.job(name)
		job.Spec.TTLSecondsAfterFinished = nil
		same, err := jobs.Update(t.Context(), job, metav1.UpdateOptions{})
		cluster.Must(t, err)
		if same.ResourceVersion != job.ResourceVersion {
			t.Errorf("%s: a PUT that only left out the time to live changed the job:\n%v\n%v", name, job.ManagedFields, same.ManagedFields)
		}
		job.Spec.Suspend = new(true)
		_, err = jobs.Update(t.Context(), job, metav1.UpdateOptions{})
		cluster.Must(t, err)
	}
	const ttls = "get tj -o jsonpath={.items[*].spec.ttlSecondsAfterFinished}"
	s.prints(ttls, "^60 60$")
	s.apply(apiJob("applied", apiRemote))
	s.run(`patch tj patched -p {"spec":{"ttlSecondsAfterFinished":null}}`)
	s.prints(ttls, "^$")
}

func TestRegistryLetsANamespaceOfJobsGo(t *testing.T) {
	jobs := []string{apiJob("local", "suspend: true")}
	for i := range 20 {
		jobs = append(jobs, apiJob(fmt.Sprint("job-", i), apiRemote))
	}
	s := newAPISession(t, jobs...)
	s.run("delete namespace " + s.ns)
	s.prints("get tj,trt -o name", "^$")
}
