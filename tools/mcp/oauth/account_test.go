package oauth

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

func storedAs(t *testing.T, content []byte) (a Account, path string) {
	a = Account{URL: &url.URL{Scheme: "https", Host: "mcp.example.com", Path: "/mcp"}, DataDir: t.TempDir(), Mask: func(string) {}}
	// The folder's name is part of the format.
	path = filepath.Join(a.DataDir, "mcp", "7a930d27a3f5c4643da88c1794444840", "oauth.json")
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(t, os.WriteFile(path, content, 0o644))
	return a, path
}

func TestVersion1IsReadAndWrittenAlike(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1/oauth.json")
	testkit.Must(t, err)
	a, path := storedAs(t, fixture)
	if token, err := a.Token(t.Context(), ""); token != "access-token" || err != nil {
		t.Errorf("got %q, %v", token, err)
	}
	testkit.Must(t, a.Want([]string{"read"}))
	written, _ := os.ReadFile(path)
	if info, _ := os.Stat(path); !bytes.Equal(written, fixture) || info.Mode().Perm() != 0o600 {
		t.Errorf("got mode %v and %s", info.Mode(), written)
	}
}

func TestANewerVersionIsRefusedAndKept(t *testing.T) {
	const newer = `{"version": 2, "data": []}`
	a, path := storedAs(t, []byte(newer))
	_, tokenErr := a.Token(t.Context(), "")
	_, logoutErr := a.Logout()
	_, loginErr := a.plan(t.Context(), Settings{}, nil)
	for _, err := range []error{tokenErr, logoutErr, loginErr, a.Want([]string{"x"})} {
		if err == nil || !strings.Contains(err.Error(), "upgrade agent") {
			t.Errorf("got %v", err)
		}
	}
	if kept, _ := os.ReadFile(path); string(kept) != newer {
		t.Errorf("the file holds %s", kept)
	}
}

func TestChallenges(t *testing.T) {
	header := http.Header{"Www-Authenticate": {`Basic realm="scope=no"`, `Bearer error=insufficient_scope, error_description="a \" scope=x", Scope = "a b", resource_metadata="https://a.example/m?x=1"`}}
	if got := fmt.Sprint(ChallengeOf(header)); got != "{insufficient_scope https://a.example/m?x=1 [a b]}" {
		t.Errorf("got %s", got)
	}
}
