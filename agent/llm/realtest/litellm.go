//go:build interop

package realtest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Route is a model that a gateway offers under Name, from the Chat Completions server at URL, without /v1.
type Route struct{ Name, URL string }

// LiteLLM starts LiteLLM's proxy, which demands key, and returns its address, without /v1.
func LiteLLM(t testing.TB, key string, routes ...Route) (url string) {
	t.Helper()
	config := fmt.Appendf(nil, "general_settings: {master_key: %q}\nrouter_settings: {num_retries: 0}\nmodel_list:\n", key)
	for _, route := range routes {
		config = fmt.Appendf(config, "- {model_name: %q, litellm_params: {model: %q, api_base: %q}}\n",
			route.Name, "hosted_vllm/"+route.Name, route.URL+"/v1")
	}
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	port := freePort(t)
	url = "http://127.0.0.1:" + port
	cmd := command(t, home, "litellm", "--config", "config.yaml", "--host", "127.0.0.1", "--port", port)
	// It would download these lists.
	lists := []string{"MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"}
	for _, list := range lists {
		cmd.Env = append(cmd.Env, "LITELLM_LOCAL_"+list+"=True")
	}
	serve(t, url+"/health/liveliness", cmd)
	return url
}
