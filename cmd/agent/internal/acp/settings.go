package acp

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/config"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/slash"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/permissions"
)

// The ids of the session's options.
const modeOption, modelOption, effortOption = "mode", "model", "reasoning_effort"

// settings are what the editor's menus show.
type settings struct {
	// picked is the mode that the user last picked in the editor.
	picked atomic.Pointer[permissions.Mode]

	mu sync.Mutex
	// host is nil until the session has started.
	host *host.Host
	// models is kept, since listing them may ask the provider. It holds for one configuration and provider.
	models    []providers.ModelRef
	modelsFor modelSource
	// shown is what the editor shows, or zero if the models have changed since.
	shown selection
}

// modelSource is what a list of models depends on.
type modelSource struct {
	cfg      *host.Config
	provider string
}

// selection is the present value of each menu.
type selection struct {
	mode   permissions.Mode
	model  providers.ModelRef
	effort string
}

// refreshModels lists the models again if the configuration or the provider has changed.
func (s *settings) refreshModels(ctx context.Context, h *host.Host) {
	now := modelSource{h.Config(), h.Agent().Live().Model().Provider}
	if now == s.modelsFor {
		return
	}
	models := now.cfg.Models.Menu(ctx, now.provider)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.host, s.models, s.modelsFor = h, models, now
	s.shown.model = providers.ModelRef{}
}

func (s *settings) current() selection {
	live := s.host.Agent().Live()
	return selection{live.Mode(), live.Model(), live.Options().ReasoningEffort}
}

// describe gives the menus, for an answer to the editor. The mode is in both, since older editors have only the first.
func (s *settings) describe() (*sdk.SessionModeState, []sdk.SessionConfigOption) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown = s.current()
	return s.modes(), s.options()
}

// modes lists the modes that the configuration allows.
func (s *settings) modes() *sdk.SessionModeState {
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(s.shown.mode)}
	for _, mode := range permissions.Modes() {
		if s.host.Config().CheckMode(mode) == nil {
			state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{
				Id: sdk.SessionModeId(mode), Name: string(mode), Description: new(slash.DescribeMode(mode)),
			})
		}
	}
	return state
}

func (s *settings) options() []sdk.SessionConfigOption {
	var modes, models, efforts sdk.SessionConfigSelectOptionsUngrouped
	for _, mode := range s.modes().AvailableModes {
		modes = append(modes, menuItem(mode.Name, mode.Description))
	}
	if !slices.Contains(s.models, s.shown.model) {
		s.models = slices.Insert(s.models, 0, s.shown.model)
	}
	for _, model := range s.models {
		models = append(models, menuItem(model.String(), nil))
	}
	for _, effort := range config.Efforts() {
		efforts = append(efforts, menuItem(effort, nil))
	}
	return []sdk.SessionConfigOption{
		menu(modeOption, "Mode", sdk.SessionConfigOptionCategoryMode, string(s.shown.mode), modes),
		menu(modelOption, "Model", sdk.SessionConfigOptionCategoryModel, s.shown.model.String(), models),
		menu(effortOption, "Reasoning effort", sdk.SessionConfigOptionCategoryThoughtLevel, s.shown.effort, efforts),
	}
}

func menu(
	id sdk.SessionConfigId, name string, category sdk.SessionConfigOptionCategory,
	current string, items sdk.SessionConfigSelectOptionsUngrouped,
) sdk.SessionConfigOption {
	return sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
		Id:           id,
		Name:         name,
		Category:     &category,
		CurrentValue: sdk.SessionConfigValueId(current),
		Options:      sdk.SessionConfigSelectOptions{Ungrouped: &items},
	}}
}

func menuItem(name string, description *string) sdk.SessionConfigSelectOption {
	return sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(name), Name: name, Description: description}
}

// set takes effect from the next call or request on, in a running turn too.
func (s *settings) set(option, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	live := s.host.Agent().Live()
	var known []string
	switch option {
	case modeOption:
		for _, mode := range permissions.Modes() {
			known = append(known, string(mode))
			if string(mode) != value {
				continue
			}
			if err := s.host.Config().CheckMode(mode); err != nil {
				return err
			}
			live.SetMode(mode)
			s.picked.Store(&mode)
			return nil
		}
	case modelOption:
		for _, model := range s.models {
			known = append(known, model.String())
			if model.String() == value {
				live.SetModel(model)
				return nil
			}
		}
		return fmt.Errorf("%w; /model takes any name", suggest.Unknown("model", value, known))
	case effortOption:
		return live.Change(config.Setting{Name: effortOption, Value: text.JSON(value), Source: "the editor"})
	default:
		return suggest.Unknown("option", option, []string{modeOption, modelOption, effortOption})
	}
	return suggest.Unknown("mode", value, known)
}

// sendSettings brings the editor's menus up to date.
func (t *thread) sendSettings() {
	s := &t.settings
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.host == nil || s.shown == s.current() {
		return
	}
	before := s.shown
	s.shown = s.current()
	if s.shown.mode != before.mode {
		mode := sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(s.shown.mode)}
		t.update(sdk.SessionUpdate{CurrentModeUpdate: &mode})
	}
	t.update(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: s.options()}})
}

func (s *server) setMode(_ context.Context, r sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	_, err := s.set(r.SessionId, modeOption, string(r.ModeId))
	return sdk.SetSessionModeResponse{}, err
}

func (s *server) setOption(
	_ context.Context, r sdk.SetSessionConfigOptionRequest,
) (sdk.SetSessionConfigOptionResponse, error) {
	picked := r.ValueId
	if picked == nil {
		return sdk.SetSessionConfigOptionResponse{}, invalid("the value must be one from the option's list")
	}
	options, err := s.set(picked.SessionId, string(picked.ConfigId), string(picked.Value))
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: options}, err
}

// set changes one option of a session, and returns them all.
func (s *server) set(id sdk.SessionId, option, value string) ([]sdk.SessionConfigOption, error) {
	t, err := s.find(id)
	if err != nil {
		return nil, err
	}
	if err := t.settings.set(option, value); err != nil {
		return nil, frontend.Usage(err)
	}
	t.sendSettings() // the mode has two menus
	_, options := t.settings.describe()
	return options, nil
}
