package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"
)

var yearly = rotation{host: "server.system.svc", lifetime: 365 * 24 * time.Hour}

func advance(t *testing.T, r rotation, s state, now time.Time, settled, renew bool) state {
	t.Helper()
	next, err := r.advance(s, now, settled, renew)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

// trusts says whether a host that holds the bundle accepts a replica that serves the pair.
func trusts(bundle []byte, serving pair) bool {
	chain, err := tls.X509KeyPair(serving.cert, serving.key)
	if err != nil {
		return false
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	_, err = chain.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: yearly.host})
	return err == nil
}

func same(a, b state) bool {
	return bytes.Equal(a.serving.cert, b.serving.cert) && bytes.Equal(a.next.cert, b.next.cert) && bytes.Equal(a.bundle, b.bundle)
}

func TestRotationOverlaps(t *testing.T) {
	now := time.Now()
	first := advance(t, yearly, state{}, now, false, false)
	if !same(first, advance(t, yearly, first, now.Add(yearly.lifetime/2), true, false)) {
		t.Fatal("a certificate in its prime was replaced")
	}

	current := first
	for i, at := range []time.Time{now.Add(yearly.lifetime * 3 / 4), now, now} {
		if !same(current, advance(t, yearly, current, at, false, false)) {
			t.Fatalf("step %d came before the previous one had settled", i)
		}
		next := advance(t, yearly, current, at, true, false)
		if same(current, next) {
			t.Fatalf("step %d changed nothing", i)
		}
		// A host and a replica may be one step apart, either way.
		if !trusts(next.bundle, next.serving) || !trusts(current.bundle, next.serving) || !trusts(next.bundle, current.serving) {
			t.Fatalf("step %d fails requests", i)
		}
		current = next
	}
	if trusts(current.bundle, first.serving) {
		t.Error("the first certificate is still trusted")
	}
	if !same(current, advance(t, yearly, current, now, true, false)) {
		t.Error("the rotation did not end")
	}
}

func TestUnusableCertificateIsReplacedAtOnce(t *testing.T) {
	now := time.Now()
	good := advance(t, yearly, state{}, now, false, false)
	for name, test := range map[string]struct {
		state state
		now   time.Time
	}{
		"expired":      {good, now.Add(2 * yearly.lifetime)},
		"damaged":      {state{serving: pair{good.serving.cert, []byte("junk")}, bundle: good.bundle}, now},
		"another host": {advance(t, rotation{"server.elsewhere.svc", yearly.lifetime}, state{}, now, false, false), now},
	} {
		got := advance(t, yearly, test.state, test.now, false, false)
		if bytes.Equal(got.serving.cert, test.state.serving.cert) || !trusts(got.bundle, got.serving) {
			t.Errorf("%s: not replaced by a trusted certificate", name)
		}
	}
}
