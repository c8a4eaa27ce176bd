package migrate

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/authentication/user"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const frozenMessage = "TrainJobs and runtimes are being migrated; try again shortly"

// freeze refuses all writes to the group but ours, and lets ours past Kueue's webhooks.
func (m *migration) freeze(ctx context.Context) error {
	self, err := m.kube.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	notUs := "request.userInfo.username != " + strconv.Quote(self.Status.UserInfo.Username)
	// The operator shares our user, so the user alone must not open the way.
	ours := fmt.Sprintf("!(%s) && has(request.options.fieldManager) && request.options.fieldManager == %q", notUs, name)
	// The server installs its runtimes as it starts. Its status writes wait until the JobSets are attached.
	shipped := fmt.Sprintf("request.userInfo.username == %q && request.resource.resource == 'clustertrainingruntimes'", user.APIServerUser)
	policy := admissionapply.ValidatingAdmissionPolicy(name).WithSpec(admissionapply.ValidatingAdmissionPolicySpec().
		WithMatchConstraints(admissionapply.MatchResources().WithResourceRules(admissionapply.NamedRuleWithOperations().
			WithAPIGroups(trainer.GroupName).WithAPIVersions("*").WithResources("*/*").
			WithOperations(admissionv1.Create, admissionv1.Update, admissionv1.Delete))).
		WithValidations(admissionapply.Validation().WithMessage(frozenMessage).WithExpression(ours + " || " + shipped)))
	if _, err := m.kube.AdmissionregistrationV1().ValidatingAdmissionPolicies().Apply(ctx, policy, applyOptions); err != nil {
		return err
	}
	binding := admissionapply.ValidatingAdmissionPolicyBinding(name).WithSpec(admissionapply.ValidatingAdmissionPolicyBindingSpec().
		WithPolicyName(name).WithValidationActions(admissionv1.Deny))
	if _, err := m.kube.AdmissionregistrationV1().ValidatingAdmissionPolicyBindings().Apply(ctx, binding, applyOptions); err != nil {
		return err
	}
	return m.bypassKueueWebhooks(ctx, notUs)
}

// checkFrozen tries a write, since a new policy takes a moment to apply.
func (m *migration) checkFrozen(ctx context.Context) error {
	probe := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"runtimeRef": map[string]any{"name": name}}}}
	probe.SetGroupVersionKind(trainer.OwnerKind)
	probe.SetName(name)
	_, err := m.dynamic.Resource(jobResource).Namespace(m.Namespace).Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil && strings.Contains(err.Error(), frozenMessage) {
		return nil
	}
	return errors.Join(errors.New("writes are not frozen yet"), err)
}

func (m *migration) thaw(ctx context.Context) error {
	admission := m.kube.AdmissionregistrationV1()
	return errors.Join(
		ignoreNotFound(admission.ValidatingAdmissionPolicyBindings().Delete(ctx, name, metav1.DeleteOptions{})),
		ignoreNotFound(admission.ValidatingAdmissionPolicies().Delete(ctx, name, metav1.DeleteOptions{})),
		m.restoreKueueWebhooks(ctx),
	)
}
