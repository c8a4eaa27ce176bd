package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const jobsPath = "/apis/trainer.kubeflow.org/v1alpha1/trainjobs"

// TestGoodCitizen checks what a CRD would get from the host for free.
func TestGoodCitizen(t *testing.T) {
	t.Parallel()
	s := newSite(t, cluster.Options{HostArgs: []string{
		"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
	}})
	cluster.Must(t, s.helmInstall(t, `--set-json=auditPolicy={"apiVersion":"audit.k8s.io/v1","kind":"Policy",`+
		`"rules":[{"level":"Metadata","verbs":["create"],"namespaces":["audited"]}]}`))
	s.serve(t, tool(t, cluster.Server))
	// The quota controller would otherwise take 30 seconds to notice our resources.
	cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))

	for name, test := range map[string]func(*testing.T){
		"namespace lifecycle":   s.testNamespaceLifecycle,
		"webhooks":              s.testWebhooks,
		"validating policy":     s.testValidatingPolicy,
		"mutating policy":       s.testMutatingPolicy,
		"quota":                 s.testQuota,
		"priority and fairness": s.testPriorityAndFairness,
		"audit":                 s.testAudit,
		"direct requests":       s.testDirectRequests,
		"roles":                 s.testRoles,
		"grants by name":        s.testGrantsByName,
		"negotiation":           s.testNegotiation,
		"metrics":               s.testMetrics,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (s site) testAudit(t *testing.T) {
	s.Kubectl(t, "create", "namespace", "audited")
	_, err := create(t, s.Editor(t, "audited"), "audited", suspendedJob("seen"))
	cluster.Must(t, err)
	cluster.Eventually(t, func() error {
		for line := range strings.Lines(s.Log(cluster.Server)) {
			var event auditv1.Event
			if json.Unmarshal([]byte(line), &event) == nil && event.Stage == auditv1.StageResponseComplete &&
				event.User.Username == "editor-audited" && event.ObjectRef.Name == "seen" {
				return nil
			}
		}
		return errors.New("the create is not in the audit log")
	})
}

func (s site) testDirectRequests(t *testing.T) {
	nobody, err := s.User("nobody")
	cluster.Must(t, err)
	forged := http.Header{"X-Remote-User": {"admin"}, "X-Remote-Group": {"system:masters"}}
	for _, test := range []struct {
		caller string
		config *rest.Config
		header http.Header
		paths  []string
		want   int
	}{
		{"a stranger", &rest.Config{}, nil, []string{"/healthz", "/livez", "/readyz"}, http.StatusOK},
		{"a stranger", &rest.Config{}, nil, []string{jobsPath, "/apis", "/metrics", "/version", "/openapi/v2", "/debug/pprof/"}, http.StatusUnauthorized},
		{"forged headers", &rest.Config{}, forged, []string{jobsPath, "/metrics", "/version"}, http.StatusUnauthorized},
		{"forged headers over a user's certificate", nobody.Config, forged, []string{jobsPath, "/metrics"}, http.StatusForbidden},
		{"an administrator", s.Config, nil, []string{jobsPath, "/metrics"}, http.StatusOK},
	} {
		for _, path := range test.paths {
			code, body, err := s.getDirectly(t.Context(), s.address(t, cluster.Server), path, test.config, test.header)
			if err != nil || code != test.want {
				t.Errorf("%s, %s: got %d %.200s (%v), want %d", test.caller, path, code, body, err, test.want)
			}
		}
	}
}

func (s site) testRoles(t *testing.T) {
	namespace := s.Namespace(t)
	for _, role := range []string{"view", "edit", "admin"} {
		cluster.Must(t, s.Grant(t.Context(), role, role, namespace))
	}
	const server = "system:serviceaccount:" + system + ":" + cluster.Server
	for _, test := range []struct {
		user, verb, group, resource string
		want                        bool
	}{
		{"view", "list", v1alpha1.SchemeGroupVersion.Group, "trainjobs", true},
		{"view", "get", v1alpha1.SchemeGroupVersion.Group, "trainjobs/render", true},
		{"view", "create", v1alpha1.SchemeGroupVersion.Group, "trainjobs", false},
		{"edit", "patch", v1alpha1.SchemeGroupVersion.Group, "trainjobs/scale", true},
		{"edit", "patch", v1alpha1.SchemeGroupVersion.Group, "trainjobs/status", false},
		{"admin", "create", v1alpha1.SchemeGroupVersion.Group, "trainingruntimes", true},
		{"admin", "create", v1alpha1.SchemeGroupVersion.Group, "clustertrainingruntimes", false},
		{"anyone", "list", v1alpha1.SchemeGroupVersion.Group, "clustertrainingruntimes", true},
		{"anyone", "list", v1alpha1.SchemeGroupVersion.Group, "trainjobs", false},
		{server, "get", "", "secrets", false},
		{server, "list", "", "secrets", false},
		{server, "get", "", "pods/log", false},
	} {
		resource, subresource, _ := strings.Cut(test.resource, "/")
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: test.user, Groups: []string{"system:authenticated"},
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: test.verb, Group: test.group, Resource: resource, Subresource: subresource,
			},
		}}
		cluster.Eventually(t, func() error {
			answer, err := s.Kube.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), review, metav1.CreateOptions{})
			if err == nil && answer.Status.Allowed != test.want {
				return fmt.Errorf("%+v: got the opposite", test)
			}
			return err
		})
	}
}

// RBAC reads the name "" as the question without a name, which is the one that the server asks first.
func (s site) testGrantsByName(t *testing.T) {
	namespace := s.Namespace(t)
	for _, name := range []string{"mine", "theirs"} {
		_, err := create(t, s.Client, namespace, suspendedJob(name))
		cluster.Must(t, err)
	}
	for user, names := range map[string]string{"one-name": `[mine]`, "empty-name": `[mine, ""]`} {
		s.Apply(t, namespace, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %s}
rules: [{apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [get], resourceNames: %s}]`, user, names))
		cluster.Must(t, s.Grant(t.Context(), user, user, namespace))
		client, err := s.User(user)
		cluster.Must(t, err)
		jobs := client.Trainer.TrainerV1alpha1().TrainJobs(namespace)
		cluster.Eventually(t, func() error {
			_, err := jobs.Get(t.Context(), "mine", metav1.GetOptions{})
			return err
		})
		if _, err := jobs.Get(t.Context(), "theirs", metav1.GetOptions{}); !apierrors.IsForbidden(err) {
			t.Errorf("%s through the host: want Forbidden, got %v", user, err)
		}
		path := "/apis/trainer.kubeflow.org/v1alpha1/namespaces/" + namespace + "/trainjobs/theirs"
		if code, _, err := s.getDirectly(t.Context(), s.address(t, cluster.Server), path, client.Config, nil); code != http.StatusForbidden {
			t.Errorf("%s directly: want 403, got %d (%v)", user, code, err)
		}
	}
}

func (s site) testNegotiation(t *testing.T) {
	var group metav1.APIGroup
	client := s.Kube.Discovery().RESTClient()
	cluster.Must(t, client.Get().AbsPath("/apis/trainer.kubeflow.org").Do(t.Context()).Into(&group))
	if len(group.Versions) != 2 || group.PreferredVersion.Version != "v1alpha1" {
		t.Errorf("want two versions with v1alpha1 preferred, got %+v", group)
	}
	body, err := client.Get().AbsPath("/apis/trainer.kubeflow.org/v1alpha1/clustertrainingruntimes").
		SetHeader("Accept", "application/vnd.kubernetes.protobuf, application/json").DoRaw(t.Context())
	if err != nil || !json.Valid(body) {
		t.Errorf("a client that prefers protobuf got %.200q (%v), want JSON", body, err)
	}
}

func (s site) testMetrics(t *testing.T) {
	// A labelled metric appears with its first sample: cause a run, a refusal and a reconcile error.
	namespace := s.Namespace(t)
	s.submit(t, namespace, newJob("runs"))
	if _, err := create(t, s.Client, namespace, newJob("Bad_Name")); !apierrors.IsInvalid(err) {
		t.Fatalf("want Invalid, got %v", err)
	}
	s.limit(t, namespace, "count/jobsets.jobset.x-k8s.io", 0)
	_, err := create(t, s.Client, namespace, newJob("blocked"))
	cluster.Must(t, err)

	var named []string
	for _, file := range []string{"chart/monitoring/alerts.yaml", "chart/monitoring/dashboard.json", "../docs/operations.md"} {
		content, err := os.ReadFile(filepath.Join(cluster.Root(), "artifacts", file))
		cluster.Must(t, err)
		found := regexp.MustCompile(`\b(trainjob|apiserver|process|go|etcd|workqueue)_[a-z0-9_]+`).FindAllString(string(content), -1)
		if len(found) == 0 {
			t.Errorf("%s names no metric", file)
		}
		named = append(named, found...)
	}
	cluster.Must(t, s.Await(t.Context(), cluster.Server, func(ctx context.Context) error {
		_, served, err := s.getDirectly(ctx, s.address(t, cluster.Server), "/metrics", s.Config, nil)
		missing := slices.DeleteFunc(slices.Clone(named), func(name string) bool {
			return strings.Contains(served, "# TYPE "+name+" ") || strings.Contains(served, "\n"+name+"{")
		})
		if len(missing) > 0 {
			return errors.Join(fmt.Errorf("not served: %v", missing), err)
		}
		return nil
	}))
}
