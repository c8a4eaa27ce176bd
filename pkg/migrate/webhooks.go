package migrate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/dynamic"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

var webhookKinds = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}

func (m *migration) webhookClient(kind string) dynamic.ResourceInterface {
	return m.dynamic.Resource(admissionv1.SchemeGroupVersion.WithResource(strings.ToLower(kind) + "s"))
}

// webhooksOf reads either kind of configuration; the fields that we need are common to both.
func webhooksOf(configuration *unstructured.Unstructured) []admissionv1.ValidatingWebhook {
	var typed admissionv1.ValidatingWebhookConfiguration
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(configuration.Object, &typed))
	return typed.Webhooks
}

func isTrainers(webhook admissionv1.ValidatingWebhook) bool {
	return strings.HasSuffix(webhook.Name, "."+trainer.GroupName)
}

func isKueues(webhook admissionv1.ValidatingWebhook) bool {
	return slices.Contains([]string{"mworkload.kb.io", "vworkload.kb.io", "mtrainjob.kb.io", "vtrainjob.kb.io"}, webhook.Name)
}

// configurationsWith lists the webhook configurations that hold such a webhook.
func (m *migration) configurationsWith(ctx context.Context, such func(admissionv1.ValidatingWebhook) bool) ([]*unstructured.Unstructured, error) {
	var found []*unstructured.Unstructured
	for _, kind := range webhookKinds {
		list, err := m.webhookClient(kind).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for i := range list.Items {
			if slices.ContainsFunc(webhooksOf(&list.Items[i]), such) {
				found = append(found, &list.Items[i])
			}
		}
	}
	return found, nil
}

func (m *migration) removeTrainerWebhooks(ctx context.Context) error {
	for _, configuration := range m.state.Webhooks {
		if err := m.webhookClient(configuration.GetKind()).Delete(ctx, configuration.GetName(), metav1.DeleteOptions{}); ignoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (m *migration) restoreTrainerWebhooks(ctx context.Context) error {
	for _, configuration := range m.state.Webhooks {
		if _, err := m.webhookClient(configuration.GetKind()).Create(ctx, configuration, metav1.CreateOptions{}); ignoreExisting(err) != nil {
			return err
		}
	}
	return nil
}

// conditionPatch is an entry of matchConditions in a strategic merge patch.
type conditionPatch struct {
	Name       string `json:"name"`
	Expression string `json:"expression,omitempty"`
	Directive  string `json:"$patch,omitempty"`
}

// bypassKueueWebhooks lets our user alone past them. They fail closed while
// Kueue is stopped, and must go on doing so for everyone else.
func (m *migration) bypassKueueWebhooks(ctx context.Context, notUs string) error {
	return m.patchKueueWebhooks(ctx, conditionPatch{Name: name, Expression: notUs})
}

func (m *migration) restoreKueueWebhooks(ctx context.Context) error {
	return m.patchKueueWebhooks(ctx, conditionPatch{Name: name, Directive: "delete"})
}

func (m *migration) patchKueueWebhooks(ctx context.Context, condition conditionPatch) error {
	type webhookPatch struct {
		Name            string           `json:"name"`
		MatchConditions []conditionPatch `json:"matchConditions"`
	}
	configurations, err := m.configurationsWith(ctx, isKueues)
	if err != nil {
		return err
	}
	for _, configuration := range configurations {
		var webhooks []webhookPatch
		for _, webhook := range webhooksOf(configuration) {
			webhooks = append(webhooks, webhookPatch{webhook.Name, []conditionPatch{condition}})
		}
		patch, err := json.Marshal(map[string][]webhookPatch{"webhooks": webhooks})
		if err == nil {
			_, err = m.webhookClient(configuration.GetKind()).Patch(ctx, configuration.GetName(), types.StrategicMergePatchType, patch, metav1.PatchOptions{})
		}
		if err != nil {
			return fmt.Errorf("changing %s: %w", configuration.GetName(), err)
		}
	}
	return nil
}
