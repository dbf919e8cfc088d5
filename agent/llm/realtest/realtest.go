//go:build interop

// Package realtest starts real model servers for interop tests. They must be on
// PATH, and $AGENT_TINY_MODEL must name the file that dev/tinymodel.py writes.
// That model talks noise and calls no tools: it proves the wire, not the answers.
// Pretrained serves one that does call tools.
package realtest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const startTimeout = 3 * time.Minute

// ollamaTemplate mentions tools, or Ollama refuses requests that have any.
const ollamaTemplate = `{{ range .Tools }}{{ . }}
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}` +
	`<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`

// Llama starts llama-server and returns its address, without /v1. The model
// takes a little more than one token for each byte.
func Llama(t testing.TB, contextSize int) (url string) {
	t.Helper()
	port := freePort(t)
	url = "http://127.0.0.1:" + port
	serve(t, url+"/health", command(t, t.TempDir(), "llama-server", "--model", modelFile(t),
		"--host", "127.0.0.1", "--port", port,
		"--ctx-size", strconv.Itoa(contextSize), "--parallel", "1", "--threads", "1", "--jinja", "--seed", "1"))
	return url
}

// Ollama starts ollama with one model, and returns its address and the model's name.
func Ollama(t testing.TB) (url, model string) {
	t.Helper()
	recipe := filepath.Join(t.TempDir(), "Modelfile")
	text := fmt.Sprintf("FROM %s\nTEMPLATE \"\"\"%s\"\"\"\nPARAMETER num_thread 1\nPARAMETER seed 1\n",
		modelFile(t), ollamaTemplate)
	if err := os.WriteFile(recipe, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	model = "tiny:latest"
	return serveOllama(t, model, recipe), model
}

// Pretrained starts ollama with SmolLM3 at temperature 0, and returns its address and the model's name.
// It is not llama-server, because conda-forge builds that without AVX.
func Pretrained(t testing.TB) (url, model string) {
	t.Helper()
	model = "smollm3:latest"
	return serveOllama(t, model, fileNamedBy(t, "AGENT_PRETRAINED_MODEL", "dev/interop.d/smollm3.sh")), model
}

func serveOllama(t testing.TB, model, recipe string) (url string) {
	t.Helper()
	home := t.TempDir()
	url = "http://127.0.0.1:" + freePort(t)
	ollama := func(args ...string) *exec.Cmd {
		cmd := command(t, home, "ollama", args...)
		cmd.Env = append(cmd.Env, "OLLAMA_HOST="+url, "OLLAMA_NO_CLOUD=1")
		return cmd
	}
	serve(t, url+"/api/version", ollama("serve"))
	if output, err := ollama("create", model, "--file", recipe).CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, output)
	}
	return url
}

func modelFile(t testing.TB) string {
	t.Helper()
	return fileNamedBy(t, "AGENT_TINY_MODEL", "dev/tinymodel.py")
}

func fileNamedBy(t testing.TB, variable, writer string) string {
	t.Helper()
	path := os.Getenv(variable) //nolint:forbidigo // test support
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		t.Fatalf("%s is %q; set it to the absolute path of a file written by %s", variable, path, writer)
	}
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// command ends with the test, along with the processes that it starts.
func command(t testing.TB, home, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...) //nolint:forbidigo // its environment holds no credentials
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "TMPDIR=" + home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// serve starts a server and waits until it answers at probe.
func serve(t testing.TB, probe string, cmd *exec.Cmd) {
	t.Helper()
	log, err := os.Create(filepath.Join(cmd.Dir, "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	running, exited := context.WithCancel(context.Background())
	go func() {
		_ = cmd.Wait() // it ends by being killed
		exited()
	}()
	t.Cleanup(func() {
		<-running.Done()
		if output, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Logf("the end of the log of %s:\n%s", cmd.Path, output[max(0, len(output)-4000):])
		}
	})

	ctx, cancel := context.WithTimeout(running, startTimeout)
	defer cancel()
	for !answers(ctx, probe) {
		select {
		case <-ctx.Done():
			t.Fatalf("%s did not start", cmd.Path)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func answers(ctx context.Context, url string) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	return res.StatusCode == http.StatusOK
}
