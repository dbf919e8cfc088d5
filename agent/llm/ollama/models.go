package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

const (
	// leastWindow has room for the tool list and some work. On a small machine Ollama's own is half of it.
	leastWindow = 8192
	showTimeout = 20 * time.Second
	loadTimeout = 10 * time.Minute
)

// listing is the answer of /api/tags, and of /api/ps for the models that are loaded.
type listing struct{ Models []listed }

type listed struct {
	Name          string
	Capabilities  []string
	ContextLength int `json:"context_length"`
}

// details is the answer of /api/show.
type details struct {
	Capabilities []string
	Parameters   string
	RemoteHost   string                     `json:"remote_host"`
	ModelInfo    map[string]json.RawMessage `json:"model_info"`
}

type aboutModel struct {
	Model     string `json:"model"`
	KeepAlive string `json:"keep_alive,omitempty"`
}

func (p *provider) show(ctx context.Context, model string) (details, error) {
	return wire.Ask[details](ctx, &p.client, showTimeout, "/api/show", aboutModel{Model: model})
}

// Models lists first those that can call tools, and leaves out those that cannot chat.
func (p *provider) Models(ctx context.Context) ([]string, error) {
	list, err := wire.Fetch[listing](ctx, &p.client, "/api/tags")
	var able, others []string
	for _, model := range list.Models {
		can := model.Capabilities
		if can == nil {
			shown, _ := p.show(ctx, model.Name) // an old server does not say
			can = shown.Capabilities
		}
		switch {
		case can != nil && !slices.Contains(can, "completion"):
		case slices.Contains(can, "tools"):
			able = append(able, model.Name)
		default:
			others = append(others, model.Name)
		}
	}
	return append(able, others...), err
}

// Describe gives the window that requests are to ask for. Ollama chooses its own by
// its settings and its memory as it loads a model, so this loads the model.
func (p *provider) Describe(ctx context.Context, model string) (llm.Info, error) {
	shown, err := p.show(ctx, model)
	if err != nil {
		return llm.Info{}, err
	}
	if shown.RemoteHost != "" || strings.Contains(p.client.BaseURL+"/", "//ollama.com/") {
		return llm.Info{ContextWindow: shown.trainedWindow()}, nil
	}
	loaded, err := p.loadedWindow(ctx, model)
	if err == nil && loaded == 0 {
		_, err = wire.Ask[struct{}](ctx, &p.client, loadTimeout, "/api/generate", aboutModel{model, p.keepAlive()})
		if err == nil {
			loaded, err = p.loadedWindow(ctx, model)
		}
	}
	if err != nil && shown.ownWindow() == 0 {
		return llm.Info{}, err
	}
	// Another client may have loaded it with less than the user wants.
	window := max(loaded, cmp.Or(shown.ownWindow(), p.client.ServerWindow, leastWindow))
	return llm.Info{ContextWindow: min(window, cmp.Or(shown.trainedWindow(), window))}, nil
}

func (p *provider) loadedWindow(ctx context.Context, model string) (int, error) {
	list, err := wire.Fetch[listing](ctx, &p.client, "/api/ps")
	for _, loaded := range list.Models {
		if strings.EqualFold(loaded.Name, model) || strings.EqualFold(loaded.Name, model+":latest") {
			return loaded.ContextLength, nil
		}
	}
	return 0, err
}

// ownWindow is the num_ctx of the model's Modelfile, or zero.
func (d details) ownWindow() int {
	for line := range strings.Lines(d.Parameters) {
		if value, found := strings.CutPrefix(line, "num_ctx "); found {
			window, _ := strconv.Atoi(strings.TrimSpace(value))
			return window
		}
	}
	return 0
}

func (d details) trainedWindow() int {
	var architecture string
	var window int
	_ = json.Unmarshal(d.ModelInfo["general.architecture"], &architecture) // without it, the window stays zero
	_ = json.Unmarshal(d.ModelInfo[architecture+".context_length"], &window)
	return window
}
