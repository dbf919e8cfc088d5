package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"
)

// privateServer serves the rig's model as model.test, and returns the certificate that it signed itself.
func privateServer(t *testing.T, r *rig) (address, certificate string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{"model.test"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	model, _ := url.Parse(r.model.URL)
	server := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(model))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// tunnelTo is a proxy that wants a password, and leads to one address whatever is asked for.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:pass")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer near.Close()
			_, _ = io.Copy(near, far)
		}()
		_, _ = io.Copy(far, near)
	}
}

func TestProviderBehindAProxyAndAPrivateCertificate(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("through"))
	address, certificate := privateServer(t, r)
	proxy := httptest.NewServer(tunnelTo(address))
	defer proxy.Close()
	host := proxy.Listener.Addr().String()

	r.env = append(r.env, "CUSTOM_BASE_URL=https://model.test/v1", "HTTPS_PROXY=http://me:wrong@"+host)
	r.wantIn(r.lastError(1, "-m", "m", "-p", "hi"), "Proxy Authentication Required", "check HTTPS_PROXY")
	r.env = append(r.env, "HTTPS_PROXY=http://me:pass@"+host)
	r.wantIn(r.lastError(1, "-m", "m", "-p", "hi"), "unknown authority", "SSL_CERT_FILE")
	r.write("ca.pem", certificate)
	r.env = append(r.env, "SSL_CERT_FILE="+r.path("ca.pem"))
	r.wantIn(r.runTo(0, "-m", "m", "-p", "hi"), "through")
}
