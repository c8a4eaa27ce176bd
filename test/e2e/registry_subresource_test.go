package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestRegistryShowsThePinnedRuntime(t *testing.T) {
	s := newAPISession(t, apiJob("before", apiRemote, "suspend: true"),
		strings.Replace(apiJob("shipped", apiRemote), "name: rt, kind: TrainingRuntime", "name: torch-distributed", 1))
	s.run(`patch trt rt -p {"spec":{"mlPolicy":{"numNodes":5}}}`)
	s.apply(apiJob("after", apiRemote))
	s.run("delete trt rt")
	s.run("annotate tj before trainer.kubeflow.org/runtime-revision-")
	s.run(`patch tj before -p {"spec":{"suspend":false}}`)

	for _, version := range apiVersions {
		get := "get trainjobs." + version + ".trainer.kubeflow.org --subresource=runtime "
		const identity = " -o jsonpath={.apiVersion},{.kind},{.metadata.name},{.spec.mlPolicy.numNodes}"
		s.prints(get+"before"+identity, "/"+version+",TrainingRuntime,rt,2$")
		s.prints(get+"after"+identity, ",5$")
		s.prints(get+"shipped"+identity, "/"+version+",ClusterTrainingRuntime,torch-distributed,")
	}
	s.prints("get tj before --subresource=runtime", `^NAME FRAMEWORK NODES IMAGE AGE rt torch 2 trainer:1 \d`)
	s.refuses("get tj absent --subresource=runtime", "NotFound")
	s.refuses("delete --raw "+s.path("v1alpha1", "trainjobs/before/runtime"), "MethodNotAllowed")

	s.apply(shared.Kubectl(t, "get", "tj", "before", "-n", s.ns, "--subresource=runtime", "-o", "yaml"))
	s.prints("get trt rt --no-headers", "^rt torch 2 ")
}

func TestRegistryRendersAJobWithoutItsKeys(t *testing.T) {
	s := newAPISession(t, strings.Replace(apiJob("mpi", "suspend: true", "trainer: {numNodes: 3}"), "name: rt, kind: TrainingRuntime", "name: deepspeed-distributed", 1))
	cluster.Eventually(t, func() error {
		_, err := shared.Kube.CoreV1().Secrets(s.ns).Get(t.Context(), "mpi-mpi-ssh-auth", metav1.GetOptions{})
		return err
	})
	for _, version := range apiVersions {
		get := "get trainjobs." + version + ".trainer.kubeflow.org mpi --subresource=render"
		s.prints(get, `^NAME OBJECTS WARNINGS AGE mpi JobSet/mpi,ConfigMap/mpi-mpi-hostfile,Secret/mpi-mpi-ssh-auth \d`)
		s.prints(get+" -o yaml", "^apiVersion: trainer.kubeflow.org/"+version+" kind: TrainJobRender .*slots=")
		s.prints(get+` -o jsonpath={.objects[2].kind}{.objects[2].data}{.objects[2].stringData}`, "^Secret$")
	}
	s.refuses("delete --raw "+s.path("v1alpha1", "trainjobs/mpi/render"), "MethodNotAllowed")
}

func TestRegistryScalesASuspendedJob(t *testing.T) {
	s := newAPISession(t, apiJob("bare", apiRemote, "suspend: true"), apiJob("running", apiRemote))
	const nodes = " -o jsonpath={.spec.trainer.numNodes},{.metadata.generation}"
	s.prints("get tj bare --subresource=scale", `^NAME DESIRED AVAILABLE AGE bare 2 0 \S+$`)
	s.run("scale tj bare --replicas=3")
	s.run("scale trainjobs.v1alpha2.trainer.kubeflow.org bare --current-replicas=3 --replicas=4")
	s.run("scale tj bare --replicas=9 --dry-run=server")
	s.prints("get tj bare"+nodes, "^4,3$")
	s.refuses("scale tj bare --replicas=0", `spec\.trainer\.numNodes`)
	s.refuses(`patch tj bare --subresource=scale -p {"metadata":{"resourceVersion":"1"},"spec":{"replicas":5}}`, "Conflict")
	s.refuses(`patch tj absent --subresource=scale -p {"spec":{"replicas":5}}`, "NotFound")

	s.setStatus("running", apiReady)
	s.prints("get tj running --subresource=scale -o jsonpath={.kind},{.status.replicas},{.status.selector}", `^Scale,2,\S+/jobset-name=running$`)
	s.refuses("scale tj running --replicas=3", "suspend")
	s.run("scale tj running --replicas=2")
	s.prints("get tj running"+nodes, "^,1$")
}

func TestRegistryTracksWhoScaledAJob(t *testing.T) {
	sized := apiJob("job", apiRemote, "suspend: true", "trainer: {numNodes: 3}")
	s := newAPISession(t, sized)
	applyScale := func(force string) error {
		scale := fmt.Sprintf(`{"apiVersion":"autoscaling/v1","kind":"Scale","metadata":{"name":"job","namespace":%q},"spec":{"replicas":6}}`, s.ns)
		return shared.Kube.Discovery().RESTClient().Patch(types.ApplyPatchType).AbsPath(s.path("v1alpha2", "trainjobs/job/scale")).
			Param("fieldManager", "tuner").Param("force", force).Body([]byte(scale)).Do(t.Context()).Error()
	}
	if err := applyScale("false"); err == nil || !strings.Contains(err.Error(), `conflict with "kubectl"`) {
		t.Fatalf("applying a scale over the manifest's count gave %v", err)
	}
	cluster.Must(t, applyScale("true"))
	s.expect(false, sized, "apply --server-side -f -", `conflict with "tuner" with subresource "scale".*\.spec\.trainer\.numNodes`)

	s.run("scale tj job --replicas=4")
	s.expect(false, sized, "apply --server-side -f -", `conflict with "kubectl" with subresource "scale"`)
	s.apply(apiJob("job", apiRemote, "suspend: true"))
	s.prints("get tj job -o jsonpath={.spec.trainer.numNodes}", "^4$")
}
