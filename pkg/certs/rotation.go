package certs

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
)

// Keys of the Secret, beside tls.crt and tls.key.
const (
	bundleKey   = "ca.crt"
	nextCertKey = "next.crt"
	nextKeyKey  = "next.key"
)

// A pair is a certificate, followed by the CA that signed it, and its key.
// Each has a CA of its own, whose key is thrown away after that one signature.
type pair struct {
	cert, key []byte
}

// authority returns the pair's CA and when the pair expires. An absent or
// damaged pair, or one for another host, expired long ago.
func (p pair) authority(host string) (ca []byte, expires time.Time) {
	chain, err := tls.X509KeyPair(p.cert, p.key)
	if err != nil || chain.Leaf.VerifyHostname(host) != nil {
		return nil, time.Time{}
	}
	ca, err = certutil.EncodeCertificates(&x509.Certificate{Raw: chain.Certificate[len(chain.Certificate)-1]})
	if err != nil {
		return nil, time.Time{}
	}
	return ca, chain.Leaf.NotAfter
}

// state is the content of the Secret.
type state struct {
	serving pair
	// next is in the bundle but not yet served.
	next   pair
	bundle []byte
}

func stateOf(secret *corev1.Secret) state {
	return state{
		serving: pair{secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]},
		next:    pair{secret.Data[nextCertKey], secret.Data[nextKeyKey]},
		bundle:  secret.Data[bundleKey],
	}
}

func (s state) data() map[string][]byte {
	data := map[string][]byte{
		corev1.TLSCertKey:       s.serving.cert,
		corev1.TLSPrivateKeyKey: s.serving.key,
		bundleKey:               s.bundle,
	}
	if s.next.cert != nil {
		data[nextCertKey], data[nextKeyKey] = s.next.cert, s.next.key
	}
	return data
}

// rotation decides what the Secret holds. It takes three steps, an overlap
// apart, so that the host trusts whatever any replica serves at every moment:
// add the next CA to the bundle, serve the next pair, drop the old CA.
type rotation struct {
	host     string
	lifetime time.Duration
}

// overlap is the time that every host and replica gets to see one step.
func (r rotation) overlap() time.Duration {
	return min(r.lifetime/10, 10*time.Minute)
}

// advance returns the state that follows s, which is s while nothing is due.
// settled says that s has been published for an overlap; renew starts a
// rotation ahead of its time.
func (r rotation) advance(s state, now time.Time, settled, renew bool) (state, error) {
	servingCA, expires := s.serving.authority(r.host)
	nextCA, nextExpires := s.next.authority(r.host)
	switch {
	case !now.Before(expires):
		// No request succeeds as it is, so there is nothing to overlap with.
		serving, ca, err := r.issue()
		return state{serving: serving, bundle: ca}, err
	case now.Before(nextExpires) && settled:
		return state{serving: s.next, bundle: slices.Concat(servingCA, nextCA)}, nil
	case now.Before(nextExpires):
		s.bundle = slices.Concat(servingCA, nextCA)
		return s, nil
	case !settled && !renew && s.bundle != nil:
		return s, nil
	case renew || expires.Sub(now) < r.lifetime/3:
		next, ca, err := r.issue()
		return state{serving: s.serving, next: next, bundle: slices.Concat(servingCA, ca)}, err
	default:
		return state{serving: s.serving, bundle: servingCA}, nil
	}
}

func (r rotation) issue() (issued pair, ca []byte, err error) {
	issued.cert, issued.key, err = certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{
		Host: r.host,
		// The library counts from an hour ago, to allow for clock skew.
		MaxAge: r.lifetime + time.Hour,
	})
	ca, _ = issued.authority(r.host)
	return issued, ca, err
}
