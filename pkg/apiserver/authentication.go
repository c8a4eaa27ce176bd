package apiserver

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/group"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/request/union"
	"k8s.io/apiserver/pkg/authentication/user"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/utils/lru"
)

// healthPaths are all that a caller without credentials may ask for.
var healthPaths = []string{"/healthz", "/livez", "/readyz"}

// applyAuthentication delegates authentication to the host. The host's CAs are followed until ctx ends.
func applyAuthentication(ctx context.Context, c *genericapiserver.Config, kubeconfig string) error {
	delegated := genericoptions.NewDelegatingAuthenticationOptions()
	delegated.RemoteKubeConfigFile = kubeconfig
	if err := delegated.ApplyTo(&c.Authentication, c.SecureServing, c.OpenAPIConfig); err != nil {
		return err
	}
	proxy := c.Authentication.RequestHeaderConfig

	// The library loads the CAs only once it is serving, and so answers the host's first requests with 401.
	authorities := c.SecureServing.ClientCA
	go authorities.(dynamiccertificates.ControllerRunner).Run(ctx, 1)
	c.SecureServing.ClientCA = struct {
		dynamiccertificates.CAContentProvider
	}{authorities}
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, loaded := proxy.CAContentProvider.VerifyOptions()
		return loaded, nil
	})
	if err != nil {
		return fmt.Errorf("the host publishes no front proxy CA in kube-system/extension-apiserver-authentication; "+
			"its aggregation layer must be enabled: %w", err)
	}

	c.Authentication.Authenticator = union.New(newFrontProxy(proxy), anonymousForHealthOnly(c.Authentication.Authenticator))
	return nil
}

// anonymousForHealthOnly keeps from strangers even what the host's roles grant
// them, such as /version. The library's Anonymous option has no effect here.
func anonymousForHealthOnly(delegate authenticator.Request) authenticator.Request {
	return authenticator.RequestFunc(func(req *http.Request) (*authenticator.Response, bool, error) {
		response, ok, err := delegate.AuthenticateRequest(req)
		if ok && response.User.GetName() == user.Anonymous && !slices.Contains(healthPaths, req.URL.Path) {
			return nil, false, nil
		}
		return response, ok, err
	})
}

// forwardedUser is a caller whose request came through the host.
type forwardedUser struct {
	user.Info
}

// frontProxy believes the identity headers of the host's front proxy. Unlike
// the library's authenticator, it checks the signatures of a certificate once
// rather than with every request.
type frontProxy struct {
	config   *authenticatorfactory.RequestHeaderConfig
	headers  authenticator.Request
	verified *lru.Cache
	now      func() time.Time
}

// verification holds for as long as the CAs are the same and the whole chain is valid.
type verification struct {
	roots   *x509.CertPool
	expires time.Time
}

func newFrontProxy(config *authenticatorfactory.RequestHeaderConfig) *frontProxy {
	return &frontProxy{
		config: config,
		headers: group.NewAuthenticatedGroupAdder(
			headerrequest.NewDynamic(config.UsernameHeaders, config.UIDHeaders, config.GroupHeaders, config.ExtraHeaderPrefixes)),
		// One certificate for each of the host's API servers.
		verified: lru.New(64),
		now:      time.Now,
	}
}

func (p *frontProxy) AuthenticateRequest(req *http.Request) (*authenticator.Response, bool, error) {
	if req.TLS == nil || len(req.TLS.PeerCertificates) == 0 || !p.trusts(req.TLS.PeerCertificates) {
		return nil, false, nil
	}
	response, ok, err := p.headers.AuthenticateRequest(req)
	if ok {
		response.User = forwardedUser{response.User}
	}
	return response, ok, err
}

// trusts judges the certificates of a client, which has proved in the handshake that it holds the first one's key.
func (p *frontProxy) trusts(presented []*x509.Certificate) bool {
	leaf := presented[0]
	if names := p.config.AllowedClientNames.Value(); len(names) > 0 && !slices.Contains(names, leaf.Subject.CommonName) {
		return false
	}
	options, ok := p.config.CAContentProvider.VerifyOptions()
	if !ok {
		return false
	}
	options.CurrentTime = p.now()
	key := string(leaf.Raw)
	if cached, ok := p.verified.Get(key); ok {
		if v := cached.(verification); v.roots == options.Roots && options.CurrentTime.Before(v.expires) {
			return true
		}
	}

	options.Intermediates = x509.NewCertPool()
	for _, intermediate := range presented[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	chains, err := leaf.Verify(options)
	if err != nil {
		return false
	}
	firstToExpire := slices.MinFunc(chains[0], func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	p.verified.Add(key, verification{roots: options.Roots, expires: firstToExpire.NotAfter})
	return true
}
