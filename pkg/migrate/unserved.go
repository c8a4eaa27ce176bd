package migrate

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiregistrationclient "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset/typed/apiregistration/v1"
)

// detachFromUnserved is detach for when our APIServices may be gone already.
//
// Detaching one object makes the garbage collector look its owner up. A 404
// would have it delete what that job still owns, whereas a 503 is only retried.
// So an APIService that leads nowhere stands in until the CRDs return.
func (m *migration) detachFromUnserved(ctx context.Context) error {
	registration, err := apiregistrationclient.NewForConfig(m.Host)
	if err != nil {
		return err
	}
	_, err = registration.APIServices().Create(ctx, &apiregistrationv1.APIService{
		ObjectMeta: metav1.ObjectMeta{Name: apiServiceName(jobResource.GroupVersion())},
		Spec: apiregistrationv1.APIServiceSpec{
			Group: jobResource.Group, Version: jobResource.Version, GroupPriorityMinimum: 1, VersionPriority: 1,
			Service: &apiregistrationv1.ServiceReference{Namespace: m.Namespace, Name: name},
		},
	}, metav1.CreateOptions{})
	if ignoreExisting(err) != nil {
		return err
	}
	err = m.await(ctx, func(ctx context.Context) error {
		if _, err := m.metadata.Resource(jobResource).List(ctx, metav1.ListOptions{Limit: 1}); apierrors.IsNotFound(err) {
			return errors.New("the host still answers 404 for TrainJobs")
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return m.detach(ctx)
}
