package main

import (
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/llm/auth/authtest"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/termtest"
)

func TestFirstRunSetUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = append(r.env, "AGENT_PROVIDER=", "OLLAMA_HOST=", "CUSTOM_BASE_URL=")
	r.write("~/dotfiles/settings.json", "{\n  // keep me\n  \"bell\": false,\n}\n")
	r.write("~/.config/agent/other", "")
	if err := os.Symlink(r.path("~/dotfiles/settings.json"), r.path("~/.config/agent/settings.json")); err != nil {
		t.Fatal(err)
	}

	c := r.terminal()
	c.pick("No provider is set up", "custom")
	c.awaits("Base URL")
	c.Type(r.model.URL + "/v1" + termtest.Enter)
	c.awaits("API key")
	c.Type("sk-typed-secret" + termtest.Enter)
	c.pick("Choose a model", "fake")
	c.idle()
	c.say("hi", "done")
	c.quit()
	r.wantNotIn(c.Raw(), "typed-secret")

	// The next start needs no set-up, and the link and the comment are kept.
	if _, stderr, status := r.run("-p", "hi"); status != 0 {
		t.Fatal(stderr)
	}
	r.wantIn(r.last().Header.Get("Authorization"), "sk-typed-secret")
	r.wantIn(r.read("~/dotfiles/settings.json"), "// keep me", `"custom"`)
	r.wantNotIn(r.read("~/dotfiles/settings.json"), "typed-secret")
	if info, err := os.Stat(r.path("~/.local/share/agent/credentials.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("credentials: %v, %v", info, err)
	}

	// The key was given for that address alone.
	r.write("other.lua", `set { custom_base_url = env.ANTHROPIC_BASE_URL .. "/other/v1" }`)
	r.run("--rc", "other.lua", "-p", "hi")
	r.wantNotIn(r.last().Header.Get("Authorization"), "typed-secret")
	stdout, _, _ := r.run("logout", "custom")
	r.wantIn(stdout, "Removed")
	r.wantNotIn(r.read("~/.local/share/agent/credentials.json"), "typed-secret")
}

func TestSwitchingModelAndEffort(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"), says("three"))
	r.env = append(r.env, "OPENROUTER_BASE_URL=not-an-address")
	c := r.repl("-m", "first")
	c.Type("/model" + termtest.Enter)
	c.pick("Choose a model of custom", "fake")
	c.WaitFor("Model: custom/fake")
	c.idle()
	c.say("/model openrouter x", "staying with custom/fake")
	c.say("/model nowhere x", `unknown provider "nowhere"`)
	c.say("/effort hihg", `did you mean "high"`)
	c.say("/effort high", "Reasoning effort: high")
	c.say("hi", "one")
	r.wantIn(string(r.last().Body), `"model":"fake"`, `"reasoning_effort":"high"`)

	c.Type("/model anthropic fkae" + termtest.Enter)
	c.shows("> anthropic/fake")
	c.pick("Models like fkae", "as typed")
	c.WaitFor("Model: anthropic/fkae")
	c.idle()
	c.say("/clear", "A new session")
	c.say("hi", "two")
	if last := r.last(); last.API != "messages" || last.Model != "fkae" {
		t.Errorf("sent to %s as %s", last.API, last.Model)
	}
}

func TestAPartOfAModelsNameOffersTheMatches(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newRig(t)
		r.wantIn(r.lastError(0, "-p", "/model gpt-5"), "used as typed")
		r.wantIn(r.lastError(exitUsage, "-p", "/model sonnet"), `custom does not list "sonnet"`)
		r.env = append(r.env, "ANTHROPIC_API_KEY=test-key")
		r.wantIn(r.lastError(exitUsage, "-p", "/model sonnet"), "staying with custom", "anthropic/claude-sonnet")
		r.wantIn(r.lastError(exitUsage, "-p", "/model zzz"), `custom does not list "zzz"`)
		r.wantIn(r.lastError(0, "-p", "/model custom zzz"), "used as typed")

		c := screen.start(r)
		c.Type("/model Sonnet" + termtest.Enter)
		c.shows("anthropic/claude-sonnet")
		r.wantNotIn(c.Text(), "opus", "Model: ")
		if screen.isPlain() {
			c.Type("1")
		}
		c.tell("", "Model: anthropic/claude-sonnet")
	})
}

func TestSetUpAsksAgainForWhatWasMistyped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	gone := httptest.NewServer(nil)
	gone.Close()
	r.env = append(r.env, "AGENT_PROVIDER=", "OLLAMA_HOST=", "CUSTOM_BASE_URL=")
	c := r.terminal()
	enter := func(prompt, line string) {
		c.awaits(prompt)
		before := c.Text()
		c.Type(line + termtest.Enter)
		c.WaitUntil(func(string) bool { return strings.Count(c.Text(), "\n") > strings.Count(before, "\n") })
	}
	c.pick("No provider is set up", "custom")
	enter("Base URL", "htp:/nowhere")
	enter("Base URL", gone.URL)
	enter("API key", "")
	enter("Base URL", r.model.URL+"/v1")
	enter("API key", "two words")
	enter("API key", "sk-right")
	c.pick("Choose a model", "fake")
	c.idle()
	c.say("hi", "done")
	r.wantNotIn(c.Text(), "Choose a provider")
	r.wantIn(r.last().Header.Get("Authorization"), "sk-right")
}

func TestLoginAndLogout(t *testing.T) {
	t.Parallel()
	issuer := authtest.Start()
	defer issuer.Close()
	r := newRig(t)
	r.env = append(r.env, "AGENT_PROVIDER=", "CODEX_ISSUER="+issuer.URL)

	c := r.terminal("login")
	c.WaitFor("paste the address")
	callback, err := issuer.Approve(regexp.MustCompile(`http://[^\s\x1b]+`).FindString(c.Raw()))
	if err != nil {
		t.Fatal(err)
	}
	c.Type(callback + termtest.Enter)
	c.WaitFor("Signed in as " + authtest.Account)
	if status := c.Wait(); status != 0 {
		t.Fatalf("status %d", status)
	}

	r.run("-p", "hi")
	token := strings.TrimPrefix(r.last().Header.Get("Authorization"), "Bearer ")
	if r.last().API != "responses" || !issuer.Valid(token) {
		t.Errorf("the request went to %s; its token is valid: %v", r.last().API, issuer.Valid(token))
	}
	r.wantNotIn(c.Raw(), token)
	r.run("logout")
	if issuer.Valid(token) {
		t.Error("the token is valid after logout")
	}
}

func TestSetUpKeepsAModelForEachProvider(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = append(r.env, "AGENT_PROVIDER=")
	c := r.repl("--provider", "custom")
	c.Type("/setup model" + termtest.Enter)
	c.pick("Choose a model of custom", "another")
	c.awaits("Model:")
	c.Type("not/listed" + termtest.Enter)
	c.WaitFor("Saved in")
	c.idle()
	c.quit()
	r.runTo(0, "-p", "/setup model anthropic older")
	r.runTo(0, "-p", "/setup model claude-opus-4-8")
	r.runTo(0, "-p", "/setup effort high")
	r.runTo(2, "-p", "/setup effort hihg")
	r.runTo(2, "-p", "/setup model nowhere x")
	r.wantIn(r.runTo(0, "check"), "anthropic/claude-opus-4-8\n", `"high"`, `["custom/not/listed","anthropic/claude-opus-4-8"]`)
	r.runTo(0, "--provider", "custom", "-p", "hi")
	r.wantText(r.last().Model, "not/listed")

	levels := r.runTo(0, "-p", "/effort")
	r.wantIn(levels, "default\n", "high (current)\n")
	r.wantNotIn(levels, "minimal")
	r.write("~/.agentrc.lua", `set { default_models = { "qwen3" } }`)
	r.wantIn(r.lastError(2, "check"), `takes PROVIDER/MODEL, not "qwen3"`)
}

func TestSetUpFindsALocalServer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = append(r.env, "AGENT_PROVIDER=", "OLLAMA_HOST=", "CUSTOM_BASE_URL=")
	r.wantIn(r.lastError(2, "-p", "hi"), "offline simulator")

	c := r.terminal()
	c.pick("No provider is set up", "llamacpp")
	c.pick("Choose a model", "fake")
	c.idle()
	c.quit()
	r.wantIn(r.runTo(0, "check"), "llamacpp/fake")
}

func TestEveryProvidersKeyIsKeptFromCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = append(r.env, "AWS_SECRET_ACCESS_KEY=general-credential", "ANTHROPIC_CUSTOM_HEADERS=X-Auth: Bearer kept-back-header")
	for _, row := range providers.Builtins() {
		for _, name := range row.KeyVars {
			r.env = append(r.env, name+"=kept-back-"+name)
		}
	}
	r.write("~/.agentrc.lua", `sh "env >seen"`)
	r.runTo(0, "-p", "hi")
	r.wantIn(r.read("seen"), "general-credential")
	r.wantNotIn(r.read("seen"), "kept-back")
}
