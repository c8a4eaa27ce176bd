package install

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestChartOptions(t *testing.T) {
	const etcd = "etcd.servers={https://etcd:2379},etcd.tlsSecret=etcd"
	for name, test := range map[string]struct {
		values           string
		kinds, kindsGone []string
		text, refusal    string
	}{
		"defaults":                {kinds: []string{"PersistentVolumeClaim", "PriorityClass"}, kindsGone: []string{"PodDisruptionBudget", "Namespace", "Certificate"}, text: "type: Recreate"},
		"no pod is preempted":     {text: "preemptionPolicy: Never"},
		"replicas":                {values: "replicas=3," + etcd, kinds: []string{"PodDisruptionBudget"}, kindsGone: []string{"PersistentVolumeClaim"}, text: "type: RollingUpdate"},
		"replicas on one volume":  {values: "replicas=2", refusal: "set etcd.servers"},
		"etcd without TLS":        {values: "etcd.servers={http://etcd:2379}", refusal: "etcd.tlsSecret: required"},
		"a claim of one's own":    {values: "persistence.existingClaim=mine", kindsGone: []string{"PersistentVolumeClaim"}, text: "claimName: mine"},
		"cert-manager":            {values: "certManager.enabled=true", kinds: []string{"Certificate", "Issuer"}, text: "cert-manager.io/inject-ca-from: ml/trainjob-apiserver"},
		"an issuer of one's own":  {values: "certManager.enabled=true,certManager.issuerRef.name=mine", kinds: []string{"Certificate"}, kindsGone: []string{"Issuer"}, text: "--tls-cert-file"},
		"policy parameters":       {values: "policyParameters[0].apiGroups={example.com},policyParameters[0].resources={limits}", text: `resources: ["limits"]`},
		"monitoring":              {values: "monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true,monitoring.labels.release=p", kinds: []string{"ServiceMonitor", "PrometheusRule"}, text: "grafana_dashboard"},
		"encryption and no extra": {values: "encryptionSecret=keys,installRuntimes=false", text: "--encryption-provider-config"},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := exec.CommandContext(t.Context(), tool(t, "helm"), "template", chart, "--namespace=ml", "--set="+test.values).CombinedOutput()
			if (err != nil) != (test.refusal != "") || !strings.Contains(string(output), test.refusal+test.text) {
				t.Fatalf("want %q, got %v:\n%s", test.refusal+test.text, err, output)
			}
			if err != nil {
				return
			}
			for _, forbidden := range []string{"insecureSkipTLSVerify", system} {
				if strings.Contains(string(output), forbidden) {
					t.Errorf("the manifests hold %q", forbidden)
				}
			}
			objects, err := cluster.Decode(output)
			cluster.Must(t, err)
			var kinds []string
			for _, object := range objects {
				kinds = append(kinds, object.GetKind())
			}
			for _, kind := range slices.Concat(test.kinds, test.kindsGone) {
				if want := slices.Contains(test.kinds, kind); slices.Contains(kinds, kind) != want {
					t.Errorf("want a %s: %t; got %v", kind, want, kinds)
				}
			}
		})
	}
}

func TestHelpPutsOurFlagsFirst(t *testing.T) {
	help := strings.Split(run(t, "", tool(t, cluster.Server), "--help"), "\n")
	firstScreen := strings.Join(help[:40], "\n")
	for _, flag := range []string{"--kubeconfig", "--namespace", "--data-dir", "--etcd-servers", "--secure-port"} {
		if !strings.Contains(firstScreen, flag+" ") {
			t.Errorf("%s is not on the first screen:\n%s", flag, firstScreen)
		}
	}
}
