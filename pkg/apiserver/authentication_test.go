package apiserver

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net/http"
	"testing"
	"time"

	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	certutil "k8s.io/client-go/util/cert"
)

type identity struct {
	cert *x509.Certificate
	key  ed25519.PrivateKey
}

// issue makes a certificate, or a CA if the issuer is nil.
func issue(t *testing.T, issuer *identity, name string, lifetime time.Duration, usage ...x509.ExtKeyUsage) *identity {
	t.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(lifetime),
		IsCA: issuer == nil, BasicConstraintsValid: true, ExtKeyUsage: usage,
	}
	if issuer == nil {
		issuer = &identity{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.cert, public, issuer.key)
	must(t, err)
	cert, err := x509.ParseCertificate(der)
	must(t, err)
	return &identity{cert, key}
}

func (i *identity) asCA(t *testing.T) dynamiccertificates.CAContentProvider {
	t.Helper()
	bundle, err := certutil.EncodeCertificates(i.cert)
	must(t, err)
	provider, err := dynamiccertificates.NewStaticCAContent("front proxy", bundle)
	must(t, err)
	return provider
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each case first has the host's certificate accepted, and so remembered.
func TestFrontProxy(t *testing.T) {
	const client = x509.ExtKeyUsageClientAuth
	ca, otherCA := issue(t, nil, "ca", 2*time.Hour), issue(t, nil, "ca", 2*time.Hour)
	host, longLived := issue(t, ca, "proxy", time.Hour, client), issue(t, ca, "proxy", 9*time.Hour, client)
	after := func(d time.Duration) func(*frontProxy) {
		return func(p *frontProxy) { p.now = func() time.Time { return time.Now().Add(d) } }
	}
	for name, test := range map[string]struct {
		change func(*frontProxy)
		caller *identity
		want   bool
	}{
		"the host again":        {caller: host, want: true},
		"no certificate":        {},
		"another CA":            {caller: issue(t, otherCA, "proxy", time.Hour, client)},
		"another name":          {caller: issue(t, ca, "intruder", time.Hour, client)},
		"a serving certificate": {caller: issue(t, ca, "proxy", time.Hour, x509.ExtKeyUsageServerAuth)},
		"expired":               {caller: host, change: after(90 * time.Minute)},
		"the CA expired":        {caller: longLived, change: after(3 * time.Hour)},
		"the CA was replaced":   {caller: host, change: func(p *frontProxy) { p.config.CAContentProvider = otherCA.asCA(t) }},
		"the name was withdrawn": {caller: host, change: func(p *frontProxy) {
			p.config.AllowedClientNames = headerrequest.StaticStringSlice{"successor"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := newFrontProxy(&authenticatorfactory.RequestHeaderConfig{
				CAContentProvider:   ca.asCA(t),
				AllowedClientNames:  headerrequest.StaticStringSlice{"proxy"},
				UsernameHeaders:     headerrequest.StaticStringSlice{"X-Remote-User"},
				UIDHeaders:          headerrequest.StaticStringSlice{},
				GroupHeaders:        headerrequest.StaticStringSlice{},
				ExtraHeaderPrefixes: headerrequest.StaticStringSlice{},
			})
			believes := func(caller *identity) bool {
				request := &http.Request{Header: http.Header{"X-Remote-User": {"user"}}, TLS: &tls.ConnectionState{}}
				if caller != nil {
					request.TLS.PeerCertificates = []*x509.Certificate{caller.cert}
				}
				_, ok, err := proxy.AuthenticateRequest(request)
				must(t, err)
				return ok
			}
			if !believes(host) || !believes(longLived) {
				t.Fatal("the host is not believed")
			}
			if test.change != nil {
				test.change(proxy)
			}
			if got := believes(test.caller); got != test.want {
				t.Errorf("believed: %t, want %t", got, test.want)
			}
		})
	}
}
