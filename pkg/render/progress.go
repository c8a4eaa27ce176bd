package render

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// progress tells training code where to report, using the token that its pod already has.
func progress(d *draft) {
	if d.settings.ProgressURL == "" {
		return
	}
	url := strings.TrimSuffix(d.settings.ProgressURL, "/") + "/apis/" + trainer.OwnerKind.GroupVersion().String() +
		"/namespaces/" + d.job.Namespace + "/trainjobs/" + d.job.Name + "/progress"
	env := []corev1.EnvVar{
		{Name: "KUBEFLOW_TRAINER_SERVER_URL", Value: url},
		{Name: "KUBEFLOW_TRAINER_SERVER_CA_CERT", Value: serviceAccountDir + "/" + corev1.ServiceAccountRootCAKey},
		{Name: "KUBEFLOW_TRAINER_SERVER_TOKEN", Value: serviceAccountDir + "/" + corev1.ServiceAccountTokenKey},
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
