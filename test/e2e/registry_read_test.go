package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func apiJobsIn(version string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "trainer.kubeflow.org", Version: version, Resource: "trainjobs"}
}

func (s apiSession) wantEvents(w watch.Interface, want ...string) {
	s.t.Helper()
	defer w.Stop()
	for len(want) > 0 {
		event, open := <-w.ResultChan()
		obj, ok := event.Object.(metav1.Object)
		if !open || !ok {
			s.t.Fatalf("the watch ended with %v before %v", event.Object, want)
		}
		got := fmt.Sprint(event.Type, " ", obj.GetName(), obj.GetAnnotations()[metav1.InitialEventsAnnotationKey])
		if got == "BOOKMARK " {
			continue
		}
		if got != want[0] {
			s.t.Fatalf("got event %q, want %q", got, want[0])
		}
		want = want[1:]
	}
}

func TestRegistryPrintsTables(t *testing.T) {
	s := newAPISession(t,
		apiJob("big", apiRemote, "trainer: {numNodes: 4, resourcesPerNode: {limits: {nvidia.com/gpu: 8}}}"),
		apiJob("idle", apiRemote, "suspend: true"))
	s.setStatus("big", apiReady)
	s.setStatus("big", `{"trainerStatus":{"progressPercentage":42,"estimatedRemainingSeconds":600,"lastUpdatedTime":"2027-01-01T00:00:00Z"}}`)
	s.run("label tj idle kueue.x-k8s.io/queue-name=research")

	const narrow = `^NAME STATE RUNTIME NODES PROGRESS DURATION AGE big Running rt 4 42% \d\S+ \d\S+`
	s.prints("get tj", narrow+` idle Suspended rt 2 <none> <none> \S+$`)
	s.prints("get tj big --subresource=status", narrow+"$")
	s.prints("get trainjobs.v1alpha2.trainer.kubeflow.org -o wide", `AGE ETA GPUS QUEUE REASON big .* 10m 32 <none> <none> idle .* <none> 0 research Queued$`)
	s.prints("get tj --sort-by=.status.phase --show-labels --no-headers", `^idle .* big .* id=big$`)
	s.prints("get training -o name", `clustertrainingruntime\S+/torch-distributed`)
	s.prints("get training --no-headers", `trainingruntime\S+/rt torch 2 .*trainjob\S+/big Running`)
}

func TestRegistrySelectsAndPages(t *testing.T) {
	s := newAPISession(t, apiJob("a", apiRemote), apiJob("b", apiRemote, "suspend: true"), apiJob("c", apiRemote),
		strings.Replace(apiJob("d", apiRemote), "name: rt, kind: TrainingRuntime", "name: torch-distributed", 1))
	s.setStatus("c", apiReady)
	for _, version := range apiVersions {
		list := "get trainjobs." + version + ".trainer.kubeflow.org --chunk-size=1 -o jsonpath={.items[*].metadata.name} "
		for selector, names := range map[string]string{
			"-l id!=b":                              "a c d",
			"--field-selector=status.phase=Pending": "a d",
			"--field-selector=spec.suspend=true":    "b",
			"--field-selector=spec.runtimeRef.name=rt,status.phase!=Pending": "b c",
			"--field-selector=spec.runtimeRef.kind=ClusterTrainingRuntime":   "d",
		} {
			s.prints(list+selector, "^"+names+"$")
		}
	}
	s.refuses("get tj --field-selector=spec.managedBy=x", "not supported")
	s.prints("get tj --chunk-size=3 --no-headers", "^a .* b .* c .* d ")
	s.prints("get --raw "+s.path("v1alpha1", "trainjobs?limit=3"), `"continue":"\w+.*"remainingItemCount":1`)

	s.run("delete --raw " + s.path("v1alpha1", "trainjobs?fieldSelector=status.phase%3DRunning"))
	s.run("delete --raw " + s.path("v1alpha2", "trainjobs?fieldSelector=spec.suspend%3Dtrue"))
	s.prints("get tj -o jsonpath={.items[*].metadata.name}", "^a d$")
}

func TestRegistryWatches(t *testing.T) {
	s := newAPISession(t, apiJob("a", apiRemote), apiJob("b", apiRemote, "suspend: true"))
	pending := metav1.ListOptions{
		FieldSelector:        "status.phase=Pending",
		SendInitialEvents:    new(true),
		ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
		AllowWatchBookmarks:  true,
		TimeoutSeconds:       new(int64(cluster.Patience.Seconds())),
	}
	var watches []watch.Interface
	for _, version := range apiVersions {
		whole, err := shared.Dynamic.Resource(apiJobsIn(version)).Namespace(s.ns).Watch(t.Context(), pending)
		cluster.Must(t, err)
		partial, err := metadata.NewForConfigOrDie(shared.Config).Resource(apiJobsIn(version)).Namespace(s.ns).Watch(t.Context(), pending)
		cluster.Must(t, err)
		watches = append(watches, whole, partial)
	}
	s.run(`patch tj b -p {"spec":{"suspend":false}}`)
	s.run("label tj b seen=yes")
	s.setStatus("a", apiReady)
	s.run("delete tj b")
	for _, w := range watches {
		s.wantEvents(w, "ADDED a", "BOOKMARK true", "ADDED b", "MODIFIED b", "DELETED a", "DELETED b")
	}
}

func TestRegistryWatchesAsATable(t *testing.T) {
	s := newAPISession(t, apiJob("a", apiRemote))
	cmd := shared.Command(t.Context(), "get", "tj", "--watch", "--no-headers", "--request-timeout="+cluster.Patience.String(), "-n", s.ns)
	stdout, err := cmd.StdoutPipe()
	cluster.Must(t, err)
	cluster.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	rows := bufio.NewScanner(stdout)
	wantRow := func(want string) {
		t.Helper()
		if !rows.Scan() || !strings.HasPrefix(strings.Join(strings.Fields(rows.Text()), " "), want) {
			t.Fatalf("got row %q, want %q", rows.Text(), want)
		}
	}
	wantRow("a Pending rt 2")
	s.setStatus("a", apiReady)
	wantRow("a Running rt 2")
}

func TestRegistryAnswersClientsThatPreferProtobuf(t *testing.T) {
	s := newAPISession(t, apiJob("a", apiRemote))
	for _, path := range []string{"trainjobs", "trainjobs/a", "trainingruntimes", "trainjobs/a/scale"} {
		body, err := shared.Kube.Discovery().RESTClient().Get().AbsPath(s.path("v1alpha1", path)).
			SetHeader("Accept", "application/vnd.kubernetes.protobuf, application/json").DoRaw(t.Context())
		if err != nil || !strings.Contains(string(body), s.ns) {
			t.Errorf("%s: %v: %s", path, err, body)
		}
	}

	jobs := metadata.NewForConfigOrDie(shared.Config).Resource(apiJobsIn("v1alpha1")).Namespace(s.ns)
	list, err := jobs.List(t.Context(), metav1.ListOptions{})
	cluster.Must(t, err)
	if len(list.Items) != 1 || list.Items[0].Labels["id"] != "a" {
		t.Errorf("listed %v", list.Items)
	}
	cluster.Must(t, jobs.DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	s.prints("get --raw "+s.path("v1alpha1", "trainjobs"), `"items":\[\]`)
}
