package migrate

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// controller is Trainer's or Kueue's, found behind its webhooks, so that it
// does not matter how it was installed.
type controller struct {
	Namespace  string `json:"namespace,omitempty"`
	Deployment string `json:"deployment,omitempty"`
	Replicas   int32  `json:"replicas,omitempty"`
	Selector   string `json:"selector,omitempty"`
	// Address is set instead for one that runs outside the cluster.
	Address string `json:"address,omitempty"`
}

func (c controller) String() string {
	if c.Address != "" {
		return "the process at " + c.Address
	}
	return "Deployment " + c.Namespace + "/" + c.Deployment
}

func nameAll(controllers []controller) string {
	if len(controllers) == 0 {
		return "not found"
	}
	names := make([]string, len(controllers))
	for i, c := range controllers {
		names[i] = c.String()
	}
	return strings.Join(names, ", ")
}

// findControllers adds to known what serves the webhooks. One that is known
// keeps its replica count, since by now we may have scaled it down ourselves.
func (m *migration) findControllers(ctx context.Context, known []controller, configurations []*unstructured.Unstructured) ([]controller, error) {
	for _, configuration := range configurations {
		found, err := m.controllersBehind(ctx, webhooksOf(configuration)[0].ClientConfig)
		if err != nil {
			return nil, fmt.Errorf("finding what serves %s: %w", configuration.GetName(), err)
		}
		for _, c := range found {
			if !slices.ContainsFunc(known, func(other controller) bool { return other.String() == c.String() }) {
				known = append(known, c)
			}
		}
	}
	return known, nil
}

func (m *migration) controllersBehind(ctx context.Context, endpoint admissionv1.WebhookClientConfig) ([]controller, error) {
	if endpoint.URL != nil {
		address, err := url.Parse(*endpoint.URL)
		if err != nil {
			return nil, err
		}
		return []controller{{Address: net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443"))}}, nil
	}
	service, err := m.kube.CoreV1().Services(endpoint.Service.Namespace).Get(ctx, endpoint.Service.Name, metav1.GetOptions{})
	if err != nil || len(service.Spec.Selector) == 0 {
		return nil, ignoreNotFound(err)
	}
	deployments, err := m.kube.AppsV1().Deployments(service.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var found []controller
	for _, deployment := range deployments.Items {
		if labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(deployment.Spec.Template.Labels)) {
			found = append(found, controller{
				Namespace: deployment.Namespace, Deployment: deployment.Name,
				Replicas: *deployment.Spec.Replicas, Selector: metav1.FormatLabelSelector(deployment.Spec.Selector),
			})
		}
	}
	return found, nil
}

func (m *migration) scale(ctx context.Context, c controller, replicas int32) error {
	patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)
	_, err := m.kube.AppsV1().Deployments(c.Namespace).Patch(ctx, c.Deployment, types.MergePatchType, patch, metav1.PatchOptions{}, "scale")
	return ignoreNotFound(err)
}

func (m *migration) stop(ctx context.Context, controllers []controller) error {
	for _, c := range controllers {
		if c.Address == "" {
			if err := m.scale(ctx, c, 0); err != nil {
				return fmt.Errorf("stopping %s: %w", c, err)
			}
		}
		if err := m.await(ctx, func(ctx context.Context) error { return m.checkStopped(ctx, c) }); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) checkStopped(ctx context.Context, c controller) error {
	if c.Address != "" {
		if connection, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, "tcp", c.Address); err == nil {
			_ = connection.Close()
			return fmt.Errorf("%s runs outside the cluster; stop it by hand", c)
		}
		return ctx.Err()
	}
	pods, err := m.kube.CoreV1().Pods(c.Namespace).List(ctx, metav1.ListOptions{
		LabelSelector: c.Selector, FieldSelector: "status.phase!=Failed,status.phase!=Succeeded",
	})
	if err == nil && len(pods.Items) > 0 {
		return fmt.Errorf("%s still has pods; if a GitOps tool scales it up again, pause that tool", c)
	}
	return err
}

func (m *migration) start(ctx context.Context, controllers []controller) error {
	for _, c := range controllers {
		if c.Address != "" {
			m.printf("      Start %s again by hand.", c)
		} else if err := m.scale(ctx, c, c.Replicas); err != nil {
			return fmt.Errorf("starting %s: %w", c, err)
		}
	}
	return nil
}
