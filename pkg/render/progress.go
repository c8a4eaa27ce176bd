package render

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// ProgressVariablePrefix starts the name of each variable that says where to report.
const ProgressVariablePrefix = "KUBEFLOW_TRAINER_SERVER_"

const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// progress tells training code where to report, using the token that its pod already has.
func progress(d *draft) {
	if d.settings.ProgressURL == "" {
		return
	}
	url := strings.TrimSuffix(d.settings.ProgressURL, "/") + "/apis/" + trainer.OwnerKind.GroupVersion().String() +
		"/namespaces/" + d.job.Namespace + "/trainjobs/" + d.job.Name + "/progress"
	env := []corev1.EnvVar{
		{Name: ProgressVariablePrefix + "URL", Value: url},
		{Name: ProgressVariablePrefix + "CA_CERT", Value: serviceAccountDir + "/" + corev1.ServiceAccountRootCAKey},
		{Name: ProgressVariablePrefix + "TOKEN", Value: serviceAccountDir + "/" + corev1.ServiceAccountTokenKey},
	}
	for _, job := range d.trainers {
		pod := podOf(job)
		for i := range pod.Containers {
			// Without a token, the variables would only lead a client to a missing file.
			if c := &pod.Containers[i]; ptr.Deref(pod.AutomountServiceAccountToken, true) || hasMountAt(c, serviceAccountDir) {
				setEnv(c, env...)
			}
		}
	}
}
