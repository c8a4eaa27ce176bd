package cluster

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const frontProxyUser = "front-proxy"

// KeyPair names the files of a certificate and its key.
type KeyPair struct{ CertFile, KeyFile string }

// Dir returns the directory that holds the pair as tls.crt and tls.key.
func (p KeyPair) Dir() string { return filepath.Dir(p.CertFile) }

// Loopback returns a pair for 127.0.0.1 and localhost that the cluster's CA
// signed. It is good for serving, and as a client of etcd.
func (c *Cluster) Loopback() KeyPair { return c.keyPair("loopback") }

// CAFile returns the path of the cluster's CA certificate.
func (c *Cluster) CAFile() string { return c.keyPair("ca").CertFile }

// CABundle returns the cluster's CA certificate as PEM.
func (c *Cluster) CABundle() []byte { return c.ca.pem }

func (c *Cluster) keyPair(name string) KeyPair {
	return KeyPair{c.Path("pki", name, "tls.crt"), c.Path("pki", name, "tls.key")}
}

func (c *Cluster) serviceAccountKeyFile() string { return c.Path("pki", "service-account.key") }

func (c *Cluster) createKeys() (err error) {
	if c.ca, err = openAuthority(c.keyPair("ca")); err != nil {
		return err
	}
	// The front proxy has its own CA, or any user's certificate could assert any identity.
	proxyCA, err := openAuthority(c.keyPair("front-proxy-ca"))
	if err != nil {
		return err
	}
	_, _, err = keyutil.LoadOrGenerateKeyFile(c.serviceAccountKeyFile())
	return errors.Join(err,
		proxyCA.ensure(c.keyPair(frontProxyUser), leaf(frontProxyUser)),
		c.ca.ensure(c.Loopback(), leaf("loopback")))
}

type authority struct {
	cert *x509.Certificate
	key  crypto.PrivateKey
	pem  []byte
}

func openAuthority(files KeyPair) (*authority, error) {
	selfSigned := &authority{}
	err := selfSigned.ensure(files, &x509.Certificate{
		Subject:               pkix.Name{CommonName: "local-cluster-" + filepath.Base(files.Dir())},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	})
	if err != nil {
		return nil, err
	}
	pair, err := tls.LoadX509KeyPair(files.CertFile, files.KeyFile)
	if err != nil {
		return nil, err
	}
	pem, err := cert.EncodeCertificates(pair.Leaf)
	return &authority{cert: pair.Leaf, key: pair.PrivateKey, pem: pem}, err
}

func leaf(user string, groups ...string) *x509.Certificate {
	return &x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
}

// ensure issues a certificate into files unless they hold one.
func (a *authority) ensure(files KeyPair, template *x509.Certificate) error {
	if exists(files.CertFile) {
		return nil
	}
	certPEM, keyPEM, err := a.issue(template)
	if err != nil {
		return err
	}
	if err := writeFile(files.KeyFile, keyPEM); err != nil {
		return err
	}
	return writeFile(files.CertFile, certPEM)
}

// issue signs a new key. The zero authority lets the key sign itself.
func (a *authority) issue(template *x509.Certificate) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(10, 0, 0)
	parent, signer := a.cert, a.key
	if parent == nil {
		parent, signer = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return nil, nil, err
	}
	if certPEM, err = cert.EncodeCertificates(&x509.Certificate{Raw: der}); err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return certPEM, keyPEM, err
}
