package netguard

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

// Connect opens a connection to a host unless that is refused, through the proxy for https if there is one.
func (p *Pool) Connect(ctx context.Context, host, port string) (net.Conn, error) {
	address := net.JoinHostPort(host, port)
	proxy, err := p.guard.proxyFor(ctx, &url.URL{Scheme: "https", Host: address})
	switch {
	case err != nil:
		return nil, err
	case proxy == nil:
		return p.guard.dialChecked(ctx, "tcp", address)
	case proxy.Scheme != "http" && proxy.Scheme != "https":
		return nil, fmt.Errorf("HTTPS_PROXY names a %s proxy, and only http and https are supported", proxy.Scheme)
	}
	conn, err := p.guard.Dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), Port(proxy)))
	if err != nil {
		return nil, err
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname(), RootCAs: p.guard.Roots})
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := requestTunnel(conn, proxy, address); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, proxy *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(proxy.User.Username() + ":" + password))
		request.Header = http.Header{"Proxy-Authorization": {"Basic " + login}}
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	head := bufio.NewReader(io.LimitReader(byteByByte{conn}, maxHeaderBytes))
	response, err := http.ReadResponse(head, request) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy in HTTPS_PROXY answered with status %d", response.StatusCode)
	}
	return err
}

// byteByByte keeps a buffer from reading past a header, into what the host says first.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }
