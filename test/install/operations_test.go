package install

import (
	"encoding/base64"
	"errors"
	"os"
	"testing"

	certutil "k8s.io/client-go/util/cert"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestOperations(t *testing.T) {
	t.Parallel()
	s := newSite(t, cluster.Options{NoNodes: true})
	cluster.Must(t, s.helmInstall(t))
	s.serve(t, tool(t, cluster.Server))
	bundle := func(t *testing.T, apiService string) string {
		return s.Kubectl(t, "get", "apiservice", apiService, "-o", "jsonpath={.spec.caBundle}")
	}

	t.Run("a lost caBundle is put back", func(t *testing.T) {
		for _, name := range apiServices {
			before := bundle(t, name)
			s.Kubectl(t, "patch", "apiservice", name, "-p", `{"spec":{"caBundle":null}}`)
			s.Kubectl(t, "wait", "apiservice", name, "--for=jsonpath={.spec.caBundle}", "--timeout=2m")
			if bundle(t, name) != before {
				t.Errorf("%s got another bundle", name)
			}
		}
	})

	t.Run("an outage holds up namespaces until it ends", func(t *testing.T) {
		namespace := s.Namespace(t)
		cluster.Must(t, s.Stop(cluster.Server))
		s.Kubectl(t, "delete", "namespace", namespace, "--wait=false")
		cluster.Eventually(t, func() error {
			if s.Kubectl(t, "get", "namespace", namespace, "-o", `jsonpath={.status.conditions[?(@.status=="True")].type}`) == "" {
				return errors.New("the namespace reports no trouble")
			}
			return nil
		})
		s.serve(t, tool(t, cluster.Server))
		s.Kubectl(t, "wait", "--for=delete", "namespace", namespace, "--timeout=2m")
	})

	// The test plays cert-manager's part: it fills the Secret and injects the CA.
	t.Run("a certificate from cert-manager", func(t *testing.T) {
		cluster.Must(t, s.Stop(cluster.Server))
		objects, err := cluster.Decode([]byte(run(t, "", tool(t, "helm"), "template", chart, "--namespace="+system,
			"--set=certManager.enabled=true", "--show-only=templates/deployment.yaml")))
		cluster.Must(t, err)
		cluster.Must(t, s.ApplyObjects(t.Context(), objects...))
		cert, key, err := certutil.GenerateSelfSignedCertKey(serverHost, nil, nil)
		cluster.Must(t, errors.Join(err, os.WriteFile(s.Path("issued.crt"), cert, 0o600), os.WriteFile(s.Path("issued.key"), key, 0o600)))
		s.Kubectl(t, "create", "secret", "tls", cluster.Server+"-serving", "-n", system, "--cert="+s.Path("issued.crt"), "--key="+s.Path("issued.key"))
		injected := base64.StdEncoding.EncodeToString(cert)
		for _, name := range apiServices {
			s.Kubectl(t, "patch", "apiservice", name, "-p", `{"spec":{"caBundle":"`+injected+`"}}`)
		}

		s.serve(t, tool(t, cluster.Server))
		s.submit(t, s.Namespace(t), suspendedJob("job"))
		if bundle(t, apiServices[0]) != injected {
			t.Error("the server replaced the injected caBundle")
		}
	})
}
