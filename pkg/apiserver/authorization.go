package apiserver

import (
	"context"

	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/authorization/path"
	"k8s.io/apiserver/pkg/authorization/union"
	genericapiserver "k8s.io/apiserver/pkg/server"
	genericoptions "k8s.io/apiserver/pkg/server/options"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// applyAuthorization delegates authorization to the host as the library's
// options do, but through our client: theirs stops at 200 reviews a second.
func applyAuthorization(c *genericapiserver.Config, h *host) error {
	defaults := genericoptions.NewDelegatingAuthorizationOptions()
	health, err := path.NewAuthorizer(healthPaths)
	if err != nil {
		return err
	}
	delegated, err := authorizerfactory.DelegatingAuthorizerConfig{
		SubjectAccessReviewClient: h.client.AuthorizationV1(),
		AllowCacheTTL:             defaults.AllowCacheTTL,
		DenyCacheTTL:              defaults.DenyCacheTTL,
		WebhookRetryBackoff:       defaults.WebhookRetryBackoff,
	}.New()
	if err != nil {
		return err
	}
	c.Authorization.Authorizer, err = union.New(
		union.NamedAuthorizer{AuthorizerName: "kubernetes.io/always-allow-groups", Authorizer: authorizerfactory.NewPrivilegedGroups(defaults.AlwaysAllowGroups...)},
		union.NamedAuthorizer{AuthorizerName: "kubernetes.io/always-allow-paths", Authorizer: health},
		union.NamedAuthorizer{AuthorizerName: "kubernetes.io/webhook", Authorizer: delegated},
	)
	return err
}

// anyNameFirst asks about a forwarded request without its object's name, so that
// one cached answer serves a caller's requests for all jobs.
//
// Alone that would be weaker, since an authorizer may allow a resource and deny
// one name. But the host forwards a request only after the same authorizers
// allowed it, name included. Direct and impersonated requests have had no such
// check and get the exact question, as do callers granted single names.
func anyNameFirst(exact authorizer.Authorizer) authorizer.AuthorizerFunc {
	return func(ctx context.Context, request authorizer.Attributes) (authorizer.Decision, string, error) {
		_, forwarded := request.GetUser().(forwardedUser)
		if forwarded && request.GetAPIGroup() == trainer.GroupName && request.GetName() != "" {
			if decision, reason, err := exact.Authorize(ctx, anyName{request}); err == nil && decision == authorizer.DecisionAllow {
				return decision, reason, nil
			}
		}
		return exact.Authorize(ctx, request)
	}
}

type anyName struct {
	authorizer.Attributes
}

func (anyName) GetName() string { return "" }
