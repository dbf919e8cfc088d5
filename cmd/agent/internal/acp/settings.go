package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"agentrc/agent"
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
	// commands are those that the editor was last offered. Only the running job touches them.
	commands string

	mu   sync.Mutex
	host *host.Host
	// models is kept, since listing them may ask the provider. It holds for one configuration and provider.
	models    []providers.ModelRef
	modelsFor modelSource
	// shown is what the editor shows, or zero if the models have changed since.
	shown selection
}

type modelSource struct {
	cfg      *host.Config
	provider string
}

type selection struct {
	mode   permissions.Mode
	model  providers.ModelRef
	effort string
}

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
	current := s.host.Agent()
	return selection{current.Live().Mode(), current.Live().Model(), current.Live().Options().ReasoningEffort}
}

// describe gives the menus, for an answer to the editor.
func (s *settings) describe() menus {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown = s.current()
	return s.menus()
}

func (s *settings) menus() menus {
	state := &modeState{Current: string(s.shown.mode)}
	var modes, models, efforts []menuItem
	for _, mode := range permissions.Modes() {
		if s.host.Config().CheckMode(mode) == nil {
			name, about := string(mode), slash.DescribeMode(mode)
			modes = append(modes, menuItem{Value: name, Name: name, Description: about})
			state.Available = append(state.Available, menuItem{ID: name, Name: name, Description: about})
		}
	}
	if !slices.Contains(s.models, s.shown.model) {
		s.models = slices.Insert(s.models, 0, s.shown.model)
	}
	for _, model := range s.models {
		models = append(models, menuItem{Value: model.String(), Name: model.String()})
	}
	for _, effort := range config.Efforts() {
		efforts = append(efforts, menuItem{Value: effort, Name: effort})
	}
	return menus{Modes: state, Options: []menu{
		{"select", modeOption, "Mode", "mode", state.Current, modes},
		{"select", modelOption, "Model", "model", s.shown.model.String(), models},
		{"select", effortOption, "Reasoning effort", "thought_level", s.shown.effort, efforts},
	}}
}

// set takes effect from the next call or request on, in a running turn too.
func (s *settings) set(option, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.host.Agent()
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
			current.Live().SetMode(mode)
			s.picked.Store(&mode)
			return nil
		}
	case modelOption:
		for _, model := range s.models {
			if known = append(known, model.String()); model.String() == value {
				current.Live().SetModel(model)
				return nil
			}
		}
		return fmt.Errorf("%w; /model takes any name", suggest.Unknown("model", value, known))
	case effortOption:
		return current.Live().Change(config.Setting{Name: effortOption, Value: text.JSON(value), Source: "the editor"})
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
		t.update(modeUpdate{tag{"current_mode_update"}, string(s.shown.mode)})
	}
	t.update(menusUpdate{tag{"config_option_update"}, s.menus().Options})
}

func (s *server) setMode(ctx context.Context, r setRequest) (struct{}, error) {
	r.ConfigID, r.Value = modeOption, r.ModeID
	_, err := s.setOption(ctx, r)
	return struct{}{}, err
}

func (s *server) setOption(_ context.Context, r setRequest) (menus, error) {
	t, err := s.find(r.SessionID)
	if err != nil {
		return menus{}, err
	}
	if err := t.settings.set(r.ConfigID, r.Value); err != nil {
		return menus{}, frontend.Usage(err)
	}
	t.sendSettings() // the mode has two menus
	return menus{Options: t.settings.describe().Options}, nil
}

func (t *thread) commands() []host.Command {
	return slices.DeleteFunc(t.host.Commands(), func(command host.Command) bool {
		return command.TypedOnly || insteadOf(host.Line{Command: &command}) != ""
	})
}

// offerCommands lists the slash commands, if they have changed.
func (t *thread) offerCommands() {
	var offered []offeredCommand
	for _, command := range t.commands() {
		entry := offeredCommand{Name: command.Name, Description: command.Help}
		if entry.Input.Hint = command.Args; command.Skill != nil && command.Args == "" {
			entry.Input.Hint = "[TEXT]"
		}
		offered = append(offered, entry)
	}
	if listed := string(text.JSON(offered)); listed != t.settings.commands {
		t.settings.commands = listed
		t.update(commandsUpdate{tag{"available_commands_update"}, offered})
	}
}

// help leaves out the terminal's keys, and the commands that need a terminal.
func (t *thread) help() {
	var lines []string
	for _, command := range t.commands() {
		lines = append(lines, fmt.Sprintf("- `%s` %s", strings.TrimSpace("/"+command.Name+" "+command.Args), plain(command.Help)))
	}
	t.PrintAnswer(strings.Join(lines, "\n"))
}

func (t *thread) sendUsage(current *agent.Agent) {
	conversation := current.Recorder().Conversation()
	usage := usageUpdate{tag: tag{"usage_update"}, Used: conversation.Tokens(), Size: current.Model().Window()}
	if _, total := current.Recorder().Meter().Usage(); total.Cost > 0 {
		usage.Cost = cost{total.Cost, "USD"}
	}
	t.update(usage)
}
