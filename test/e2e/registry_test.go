package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// apiRuntime takes a kind and a name.
const apiRuntime = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: %s
metadata: {name: %s, labels: {trainer.kubeflow.org/framework: torch}}
spec:
  mlPolicy: {numNodes: 2, torch: {}}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec: {template: {spec: {containers: [{name: node, image: "trainer:1"}]}}}
`

// apiRemote keeps the controller away from a job, so that a test is its only writer.
const apiRemote = "managedBy: kueue.x-k8s.io/multikueue"

// apiJob is a job of the runtime "rt" with further fields in its spec.
func apiJob(name string, spec ...string) string {
	return fmt.Sprintf(`---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: %[1]s, labels: {id: %[1]s}}
spec: {%[2]s}
`, name, strings.Join(append(spec, "runtimeRef: {name: rt, kind: TrainingRuntime}"), ", "))
}

// apiSession is kubectl in a namespace that holds the runtime "rt".
type apiSession struct {
	t  *testing.T
	ns string
}

func newAPISession(t *testing.T, jobs ...string) apiSession {
	t.Helper()
	t.Parallel()
	s := apiSession{t, shared.Namespace(t)}
	s.apply(fmt.Sprintf(apiRuntime, "TrainingRuntime", "rt") + strings.Join(jobs, ""))
	return s
}

func (s apiSession) apply(manifest string) {
	s.t.Helper()
	shared.Apply(s.t, s.ns, manifest)
}

// expect runs a kubectl command, whose arguments hold no spaces, and matches
// all its output, with runs of white space as one blank, against a pattern.
func (s apiSession) expect(succeeds bool, stdin, command, pattern string) {
	s.t.Helper()
	result := shared.TryKubectl(s.t, stdin, strings.Fields(command+" --namespace="+s.ns)...)
	output := strings.Join(strings.Fields(result.Stdout+" "+result.Stderr), " ")
	if (result.Code == 0) != succeeds || !regexp.MustCompile(pattern).MatchString(output) {
		s.t.Fatalf("kubectl %s: exit code %d, printed\n%s\nwant success %t and a match for\n%s", command, result.Code, output, succeeds, pattern)
	}
}

func (s apiSession) run(command string) {
	s.t.Helper()
	s.expect(true, "", command, "")
}

func (s apiSession) prints(command, pattern string) {
	s.t.Helper()
	s.expect(true, "", command, pattern)
}

func (s apiSession) refuses(command, pattern string) {
	s.t.Helper()
	s.expect(false, "", command, pattern)
}

func (s apiSession) job(name string) *v1alpha1.TrainJob {
	s.t.Helper()
	job, err := shared.Trainer.TrainerV1alpha1().TrainJobs(s.ns).Get(s.t.Context(), name, metav1.GetOptions{})
	cluster.Must(s.t, err)
	return job
}

func (s apiSession) path(version, resource string) string {
	return "/apis/trainer.kubeflow.org/" + version + "/namespaces/" + s.ns + "/" + resource
}

func (s apiSession) setStatus(name, status string) {
	s.t.Helper()
	s.run("patch tj " + name + ` --subresource=status --type=merge -p {"status":` + status + "}")
}

const (
	apiReady  = `{"jobsStatus":[{"name":"node","ready":1,"active":1,"succeeded":0,"failed":0,"suspended":0}]}`
	apiFailed = `{"conditions":[{"type":"Failed","status":"True","reason":"FailedJobs","message":"","lastTransitionTime":"2020-01-01T00:00:00Z"}]}`
)

var apiVersions = []string{"v1alpha1", "v1alpha2"}
