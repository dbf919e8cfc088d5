//go:build interop && linux

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentrc/internal/testkit"
)

// A name that ends in .onion is never looked up.
const (
	registryHost = "registry.onion"
	registryURL  = "http://" + registryHost
)

// files holds contents by path.
type files map[string]string

func (f files) zip(t testing.TB) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range f {
		entry, err := archive.Create(name)
		testkit.Must(t, err)
		_, err = io.WriteString(entry, content)
		testkit.Must(t, err)
	}
	testkit.Must(t, archive.Close())
	return packed.String()
}

func (f files) tarball(t testing.TB) string {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for name, content := range f {
		testkit.Must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		_, err := io.WriteString(archive, content)
		testkit.Must(t, err)
	}
	testkit.Must(t, archive.Close())
	testkit.Must(t, compressor.Close())
	return packed.String()
}

// published is one package, dep, as each language's registry serves it.
func published(t testing.TB) files {
	const module = "module example.com/dep\n"
	crate := files{
		"dep-1.0.0/Cargo.toml": "[package]\nname = 'dep'\nversion = '1.0.0'\nedition = '2021'\n",
		"dep-1.0.0/src/lib.rs": "pub const ANSWER: u8 = 42;\n",
	}.tarball(t)
	return files{
		"/go/example.com/dep/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"/go/example.com/dep/@v/v1.0.0.mod":  module,
		"/go/example.com/dep/@v/v1.0.0.zip": files{
			"example.com/dep@v1.0.0/go.mod": module,
			"example.com/dep@v1.0.0/dep.go": "package dep\n\nconst Answer = 42\n",
		}.zip(t),

		"/npm/dep": `{"name": "dep", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
			{"name": "dep", "version": "1.0.0", "dist": {"tarball": "` + registryURL + `/npm/dep-1.0.0.tgz"}}}}`,
		"/npm/dep-1.0.0.tgz": files{
			"package/package.json": `{"name": "dep", "version": "1.0.0"}`,
			"package/index.js":     "exports.answer = 42\n",
		}.tarball(t),

		"/python/dep/": `<!DOCTYPE html><a href="/python/dep-1.0-py3-none-any.whl">dep-1.0-py3-none-any.whl</a>`,
		"/python/dep-1.0-py3-none-any.whl": files{
			"dep.py":                     "answer = 42\n",
			"dep-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n",
			"dep-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"dep-1.0.dist-info/RECORD":   "dep.py,,\n",
		}.zip(t),

		"/cargo/config.json": `{"dl": "` + registryURL + `/cargo/crates"}`,
		"/cargo/3/d/dep": fmt.Sprintf(`{"name": "dep", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`,
			sha256.Sum256([]byte(crate))),
		"/cargo/crates/dep/1.0.0/download": crate,
	}
}

// serveRegistry starts the registry as the user's own proxy, so that no request for any host leaves the machine.
// It returns the count of requests for the registry.
func (r *rig) serveRegistry() *atomic.Int64 {
	packages, requests := published(r), new(atomic.Int64)
	maven := http.StripPrefix("/maven", http.FileServer(http.Dir(filepath.Join(r.installed(), "maven-repository"))))
	registry := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		path := request.URL.Path
		content, found := packages[path]
		if found {
			http.ServeContent(w, request, "", time.Time{}, strings.NewReader(content))
		} else {
			maven.ServeHTTP(w, request)
		}
	})
	origin := httptest.NewServer(registry)
	r.Cleanup(origin.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case strings.TrimSuffix(request.Host, ":80") != registryHost:
			http.Error(w, "no such host", http.StatusBadGateway)
		case request.Method == http.MethodConnect:
			tunnel(w, origin.Listener.Addr().String())
		default:
			registry(w, request)
		}
	}))
	r.Cleanup(proxy.Close)
	r.env = append(r.env, "http_proxy="+proxy.URL, "https_proxy="+proxy.URL, "GODEBUG=netdns=go")
	host, port, _ := net.SplitHostPort(proxy.Listener.Addr().String())
	r.env = append(r.env, fmt.Sprintf(
		"MAVEN_OPTS=-Dhttp.proxyHost=%s -Dhttp.proxyPort=%s -Daether.connector.http.useSystemProperties=true", host, port))
	return requests
}

// tunnel joins a CONNECT request to address.
func tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, buffered)
}
