package web

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"agentrc/permissions"
	"agentrc/tools/tooltest"
)

func TestAPrivateAddressIsNeverDialled(t *testing.T) {
	for _, addr := range []string{"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.7.7", "169.254.7.7", "100.64.0.7", "::1", "fd00::7", "fe80::7", "::ffff:10.1.2.3", "64:ff9b::a01:203"} {
		literal := "http://" + addr + ":8080/"
		if strings.Contains(addr, ":") {
			literal = "http://[" + addr + "]:8080/"
		}
		n := newInternet(t, redirecting)
		n.names["inner.example"], n.names["mixed.example"] = []string{addr}, []string{publicAddress, addr}
		for _, target := range []string{literal, "http://inner.example/", "http://mixed.example/"} {
			n.dialled = nil
			tooltest.Want(t, n.fetch(target), true, "not a public", "nothing was sent", "allow_hosts")
			tooltest.Want(t, n.fetch("http://site.example/?to="+url.QueryEscape(target)), true, "not a public")
			if !slices.Equal(n.dialled, []string{publicAddress + ":80"}) {
				t.Errorf("%s for %s: dialled %q, want only the site that redirects", target, addr, n.dialled)
			}
		}
	}
}

func TestOnlyAHostListedByNameMayBePrivate(t *testing.T) {
	for pattern, reached := range map[string]bool{"wiki.corp.example": true, "WIKI.corp.example.:80": true, "wiki.corp.example:81": false, "*.corp.example": false, "standard": false} {
		n := newInternet(t, redirecting)
		n.names["wiki.corp.example"], n.rules.AllowHosts = []string{"10.1.2.3"}, []permissions.Rule{{Pattern: pattern}}
		if result := n.fetch("http://Wiki.Corp.Example./"); result.Failed == reached || (len(n.dialled) > 0) != reached {
			t.Errorf("%s: got %q after dialling %q", pattern, result.Text, n.dialled)
		}
	}
}

func TestAProxyGetsNoPrivateTarget(t *testing.T) {
	n := newInternet(t, redirecting)
	n.env["HTTP_PROXY"] = "http://proxy.example:3128"
	n.names["inner.example"], n.names["wiki.internal"], n.names["far.example"] = []string{"10.1.2.3"}, nil, nil
	for _, target := range []string{"http://inner.example/", "http://wiki.internal/", "http://10.1.2.3/"} {
		tooltest.Want(t, n.fetch(target), true, "not a public")
	}
	tooltest.Want(t, n.fetch("http://far.example/"), false, "this is far.example")
	if !slices.Equal(n.dialled, []string{"proxy.example:3128"}) {
		t.Errorf("dialled %q", n.dialled)
	}
}

func TestARedirectToAnotherHostIsJudged(t *testing.T) {
	n := newInternet(t, redirecting)
	tooltest.Want(t, n.fetch("http://a.example/?to="+url.QueryEscape("/?to=http://B.example:81/")), false, "[Redirected to http://b.example:81/]", "this is b.example:81")
	if !slices.Equal(n.judged, []string{"a.example:80", "", "b.example:81"}) {
		t.Errorf("judged %q", n.judged)
	}
	tooltest.Want(t, n.fetch("http://a.example/?to=file:///notes"), true, "was not followed", "https://")
	endless := "/"
	for range maxRedirects + 1 {
		endless = "/?to=" + url.QueryEscape(endless)
	}
	tooltest.Want(t, n.fetch("http://a.example"+endless), true, "more than 10 redirects")
}

func TestABadAddressIsRefusedUnsent(t *testing.T) {
	n := newInternet(t, redirecting)
	n.Launcher.Withhold("sk-a secret/value")
	for address, reason := range map[string]string{
		"site.example": "must start with", "ftp://site.example/": "must start with", "http://a.example@b.example/": "no credentials",
		"http://site.example:0/": "not a port", "http://a..example/": "not a host", "http://localhost/": "not a public", "http://0x7f.1/": "0x7f.1",
		"http://site.example/?k=sk-a+secret%2Fvalue": "holds a secret", "http://site.example/" + strings.Repeat("x", maxURL): "longer than",
	} {
		tooltest.Want(t, n.fetch(address), true, reason)
	}
	tooltest.Want(t, n.Call("web_fetch", tooltest.Args{"url": "http://site.example/", "method": "POST"}), true, "GET or HEAD")
	tooltest.Want(t, n.Call("web_search", tooltest.Args{"query": "what is sk-a secret/value"}), true, "holds a secret")
	if n.dialled != nil {
		t.Errorf("dialled %q", n.dialled)
	}
	tooltest.Want(t, n.fetch("http://bücher.example/"), false, "xn--bcher-kva.example")
}
