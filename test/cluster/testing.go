package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

// Start brings up a cluster that lasts as long as the test.
func Start(t testing.TB, opts Options) *Cluster {
	t.Helper()
	c, err := NewTemporary(opts)
	Must(t, err)
	t.Cleanup(func() { Must(t, c.Discard(t.Failed())) })
	Must(t, c.Up(t.Context()))
	return c
}

// Main runs a package's tests on one cluster, which it stores in *shared, and returns the exit code.
func Main(m *testing.M, opts Options, shared **Cluster) int {
	c, err := NewTemporary(opts)
	if err == nil {
		code := 0
		if err = c.Up(context.Background()); err == nil {
			*shared = c
			code = m.Run()
		}
		if err = errors.Join(err, c.Discard(err != nil || code != 0)); err == nil {
			return code
		}
	}
	fmt.Fprintln(os.Stderr, err)
	return 1
}

// NewTemporary is New in a fresh temporary directory.
func NewTemporary(opts Options) (c *Cluster, err error) {
	if opts.Dir, err = os.MkdirTemp("", "cluster-"); err != nil {
		return nil, err
	}
	return New(opts)
}

// Discard kills every process and removes the cluster's state. After a failure
// it keeps the logs, and prints the end of ours and of any process that died.
func (c *Cluster) Discard(failed bool) error {
	// The field manager reports a broken schema or conversion nowhere but here.
	log, _ := os.ReadFile(c.LogPath(Server))
	if _, after, found := strings.Cut(string(log), "SHOULD NOT HAPPEN"); found && !failed {
		return errors.Join(fmt.Errorf("%s logged SHOULD NOT HAPPEN%.500s", Server, after), c.Discard(true))
	}
	names := c.Processes()
	for _, name := range names {
		if failed && (strings.HasPrefix(name, Server) || !c.Running(name)) {
			fmt.Fprintln(os.Stderr, c.LogTail(name))
		}
	}
	if err := together(names, c.Kill); err != nil {
		return err
	}
	if !failed {
		return os.RemoveAll(c.Dir)
	}
	fmt.Fprintln(os.Stderr, "--- all logs are in", c.Dir)
	entries, err := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".log") {
			err = errors.Join(err, os.RemoveAll(c.Path(entry.Name())))
		}
	}
	return err
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until check returns nil, or ends the test with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := pollInterval / 4; ; pause = min(2*pause, time.Second) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", Patience, err)
		}
		time.Sleep(pause)
	}
}

// Namespace makes a namespace that is ready for pods. It stays until the
// cluster goes, because deleting one costs the host more than most tests do.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	namespace, err := c.Kube.CoreV1().Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	Must(t, err)
	Eventually(t, func() error { return c.AdmitsPods(t.Context(), namespace.Name) })
	return namespace.Name
}

// Editor returns an ordinary user who holds the edit role in one namespace.
func (c *Cluster) Editor(t testing.TB, namespace string) *Client {
	t.Helper()
	name := "editor-" + namespace
	Must(t, c.Grant(t.Context(), name, "edit", namespace))
	user, err := c.User(name)
	Must(t, err)
	Eventually(t, func() error { return user.MayCreateJobs(t.Context(), namespace) })
	return user
}

// MayCreateJobs asks the host whether the client may create TrainJobs. Waiting
// on it keeps our server from caching a refusal while a new binding spreads.
func (k *Client) MayCreateJobs(ctx context.Context, namespace string) error {
	review, err := k.Kube.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: "create", Group: v1alpha1.SchemeGroupVersion.Group, Resource: "trainjobs",
		}},
	}, metav1.CreateOptions{})
	if err == nil && !review.Status.Allowed {
		return fmt.Errorf("may not create TrainJobs in %s", namespace)
	}
	return err
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// TryKubectl runs kubectl, which may fail.
func (k *Client) TryKubectl(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := k.Command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
		t.Fatalf("kubectl %s: %v\n%s%s", strings.Join(args, " "), err, &stdout, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Kubectl runs kubectl, which must succeed, and returns its standard output.
func (k *Client) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return k.mustKubectl(t, "", args...)
}

// Apply applies a manifest server-side with kubectl, which must succeed.
func (k *Client) Apply(t testing.TB, namespace, manifest string) {
	t.Helper()
	k.mustKubectl(t, manifest, "apply", "--server-side", "--namespace="+namespace, "--filename=-")
}

func (k *Client) mustKubectl(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	result := k.TryKubectl(t, stdin, args...)
	if result.Code != 0 {
		t.Fatalf("kubectl %s: exit code %d\n%s%s", strings.Join(args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// ServeWebhook serves a handler on loopback until the test ends, and returns how to reach it.
func (c *Cluster) ServeWebhook(t testing.TB, handler http.Handler) admissionv1.WebhookClientConfig {
	t.Helper()
	pair, err := tls.LoadX509KeyPair(c.Loopback().CertFile, c.Loopback().KeyFile)
	Must(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: c.CABundle()}
}
