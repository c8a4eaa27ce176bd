package apiserver

import (
	"context"
	"slices"
	"testing"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func TestAnyNameFirst(t *testing.T) {
	direct := &user.DefaultInfo{Name: "user"}
	forwarded := forwardedUser{direct}
	for name, test := range map[string]struct {
		caller         user.Info
		group          string
		granted, asked []string
		allowed        bool
	}{
		"granted every name": {forwarded, trainer.GroupName, []string{"", "job"}, []string{""}, true},
		"granted this name":  {forwarded, trainer.GroupName, []string{"job"}, []string{"", "job"}, true},
		"granted nothing":    {forwarded, trainer.GroupName, nil, []string{"", "job"}, false},
		"not from the host":  {direct, trainer.GroupName, []string{""}, []string{"job"}, false},
		"impersonation":      {forwarded, "authentication.k8s.io", []string{""}, []string{"job"}, false},
	} {
		var asked []string
		host := authorizer.AuthorizerFunc(func(_ context.Context, request authorizer.Attributes) (authorizer.Decision, string, error) {
			asked = append(asked, request.GetName())
			if slices.Contains(test.granted, request.GetName()) {
				return authorizer.DecisionAllow, "", nil
			}
			return authorizer.DecisionNoOpinion, "", nil
		})
		decision, _, err := anyNameFirst(host)(t.Context(), authorizer.AttributesRecord{User: test.caller, APIGroup: test.group, Name: "job"})
		must(t, err)
		if allowed := decision == authorizer.DecisionAllow; allowed != test.allowed || !slices.Equal(asked, test.asked) {
			t.Errorf("%s: allowed %t after asking %q, want %t after %q", name, allowed, asked, test.allowed, test.asked)
		}
	}
}
