package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/shlex"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// Cases mostly wait, so more of them run at once than there are CPUs.
const concurrentCases = 8

var (
	scriptLine  = regexp.MustCompile(`(?m)^# ([a-z-]+): (.*)$`)
	warningLine = regexp.MustCompile(`(?m)^Warning:.*$`)
)

func TestCluster(t *testing.T) {
	c := cluster.Start(t, cluster.Options{NoNodes: true})
	c.Kubectl(t, "apply", "-f", "podgroups.yaml")
	cluster.Must(t, c.AwaitResource(t.Context(), "scheduling.x-k8s.io/v1alpha1", "podgroups"))
	cluster.Must(t, c.AwaitResource(t.Context(), "scheduling.volcano.sh/v1beta1", "podgroups"))
	// The garbage collector would take half a minute to notice the new kinds.
	cluster.Must(t, c.Restart(t.Context(), cluster.ControllerManager))

	t.Run("cases", func(t *testing.T) { eachCase(t, c, allCases(t), (*play).script) })
	t.Run("v1alpha2", func(t *testing.T) { eachCase(t, c, acceptedCases(t), (*play).compareVersions) })
}

func eachCase(t *testing.T, c *cluster.Cluster, paths []string, test func(*play)) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, concurrentCases)
	for _, path := range paths {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			t.Run(strings.TrimSuffix(filepath.Base(path), ".yaml"), func(t *testing.T) {
				test(&play{T: t, cluster: c, path: path, namespace: c.Namespace(t)})
			})
		})
	}
	wg.Wait()
}

// play is one case in its namespace.
type play struct {
	*testing.T
	cluster         *cluster.Cluster
	path, namespace string
}

func (p *play) script() {
	lines := scriptLine.FindAllStringSubmatch(string(readFile(p.T, p.path)), -1)
	if len(lines) == 0 {
		p.Fatal("the case has no script")
	}
	for _, line := range lines {
		p.follow(line[1], line[2])
	}
	if strings.HasPrefix(p.path, "parity") && !strings.Contains(p.path, "reject-") {
		var want tree
		cluster.Must(p, json.Unmarshal(readFile(p.T, strings.TrimSuffix(p.path, ".yaml")+".want.json"), &want))
		cluster.Eventually(p, p.observing(func(seen tree) error { return contains("", seen, want) }))
	}
}

func (p *play) follow(verb, argument string) {
	first, rest, _ := strings.Cut(argument, " ")
	apply := "apply --server-side -f " + p.path
	switch {
	case verb == "expect" && first == "accept":
		cluster.Must(p, p.prints(apply, ""))
	case verb == "expect" && first == "reject":
		p.refuses(apply, rest)
	case verb == "refuse":
		p.refuses(rest, first)
	case verb == "before" || verb == "step":
		cluster.Eventually(p, func() error { return p.prints(argument, "") })
	case verb == "prints":
		cluster.Eventually(p, func() error { return p.prints(rest, first) })
	case verb == "check":
		cluster.Eventually(p, p.checking(argument))
	case verb == "stays":
		check, until := p.checking(argument), time.Now().Add(2*time.Second)
		cluster.Must(p, wait.PollUntilContextCancel(p.Context(), time.Second/2, false, func(context.Context) (bool, error) {
			return time.Now().After(until), check()
		}))
	case verb != "about" && verb != "then" && verb != "kueue":
		p.Fatalf("unknown line %s: %s", verb, argument)
	}
}

func (p *play) kubectl(command string) cluster.Result {
	args, err := shlex.Split(command)
	cluster.Must(p, err)
	return p.cluster.TryKubectl(p, "", append([]string{"-n", p.namespace}, args...)...)
}

// matches needs a library for the lookaheads in some patterns.
func (p *play) matches(pattern, text string) bool {
	found, err := regexp2.MustCompile(pattern, regexp2.None).MatchString(text)
	cluster.Must(p, err)
	return found
}

func (p *play) prints(command, pattern string) error {
	if result := p.kubectl(command); result.Code != 0 || !p.matches(pattern, result.Stdout) {
		return fmt.Errorf("kubectl %s: want success matching %q, got %+v", command, pattern, result)
	}
	return nil
}

func (p *play) refuses(command, pattern string) {
	if result := p.kubectl(command); result.Code == 0 || !p.matches(pattern, warningLine.ReplaceAllString(result.Stderr, "")) {
		p.Fatalf("kubectl %s: want a refusal matching %q, got %+v", command, pattern, result)
	}
}

func (p *play) checking(expression string) func() error {
	check, err := compileCheck(expression)
	cluster.Must(p, err)
	return p.observing(check)
}

func (p *play) observing(check func(tree) error) func() error {
	return func() error {
		seen, err := observe(p.Context(), p.cluster, p.namespace)
		if err != nil {
			return err
		}
		return check(seen)
	}
}

// compareVersions sends the case's objects in each version, and compares what the server renders.
func (p *play) compareVersions() {
	var rendered []string
	for _, version := range install.Versions {
		objects, err := cluster.ReadManifests(p.path)
		cluster.Must(p, err)
		var job *unstructured.Unstructured
		for _, object := range objects {
			if object.GroupVersionKind().Group != version.Group {
				continue
			}
			if object.GetKind() == trainer.TrainJobKind {
				// Without children, the job is gone the moment that it is deleted.
				cluster.Must(p, unstructured.SetNestedField(object.Object, trainer.ManagedByMultiKueue, "spec", "managedBy"))
			}
			if created := p.applyIn(version, object); created.GetKind() == trainer.TrainJobKind {
				job = created
			}
		}
		jobs := p.cluster.Dynamic.Resource(version.WithResource("trainjobs")).Namespace(p.namespace)
		result, err := jobs.Get(p.Context(), job.GetName(), metav1.GetOptions{}, "render")
		cluster.Must(p, err)
		text, err := yaml.Marshal(result.Object["objects"])
		cluster.Must(p, err)
		rendered = append(rendered, strings.ReplaceAll(string(text), string(job.GetUID()), "UID"))
		cluster.Must(p, jobs.Delete(p.Context(), job.GetName(), metav1.DeleteOptions{}))
	}
	if diff := cmp.Diff(rendered[0], rendered[1]); diff != "" || !strings.Contains(rendered[0], "kind: JobSet") {
		p.Errorf("want the same JobSet (-v1alpha1 +v1alpha2):\n%s", diff)
	}
}

func (p *play) applyIn(version schema.GroupVersion, object *unstructured.Unstructured) *unstructured.Unstructured {
	encoded, err := object.MarshalJSON()
	cluster.Must(p, err)
	codec := install.Codecs.LegacyCodec(version)
	internal, err := runtime.Decode(codec, encoded)
	cluster.Must(p, err)
	encoded, err = runtime.Encode(codec, internal)
	cluster.Must(p, err)
	converted := &unstructured.Unstructured{}
	cluster.Must(p, converted.UnmarshalJSON(encoded))

	resource, _ := meta.UnsafeGuessKindToResource(converted.GroupVersionKind())
	namespace := p.namespace
	if converted.GetKind() == trainer.ClusterTrainingRuntimeKind {
		namespace = ""
	}
	applied, err := p.cluster.Dynamic.Resource(resource).Namespace(namespace).
		Apply(p.Context(), converted.GetName(), converted, metav1.ApplyOptions{FieldManager: "versions", Force: true})
	cluster.Must(p, err)
	return applied
}
