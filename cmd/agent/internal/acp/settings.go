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

	mu  sync.Mutex
	app *host.Host
	// models is kept, since listing them may ask the provider. It holds for one configuration and provider.
	models      []providers.ModelRef
	surveyedFor survey
	// told is what the editor shows, or zero if the models have changed since.
	told chosen
}

type survey struct {
	cfg      *host.Config
	provider string
}

type chosen struct {
	mode   permissions.Mode
	model  providers.ModelRef
	effort string
}

func (s *settings) surveyIfStale(ctx context.Context, h *host.Host) {
	now := survey{h.Config(), h.Agent().Live().Model().Provider}
	if now == s.surveyedFor {
		return
	}
	models := now.cfg.Models.Menu(ctx, now.provider)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.app, s.models, s.surveyedFor = h, models, now
	s.told.model = providers.ModelRef{}
}

func (s *settings) now() chosen {
	current := s.app.Agent()
	return chosen{current.Live().Mode(), current.Live().Model(), current.Live().Options().ReasoningEffort}
}

// describe gives the menus, for an answer to the editor.
func (s *settings) describe() menus {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told = s.now()
	return s.menus()
}

func (s *settings) menus() menus {
	state := &modeState{Current: string(s.told.mode)}
	var modes, models, efforts []menuItem
	for _, mode := range permissions.Modes() {
		if s.app.Config().CheckMode(mode) == nil {
			name, about := string(mode), slash.DescribeMode(mode)
			modes = append(modes, menuItem{Value: name, Name: name, Description: about})
			state.Available = append(state.Available, menuItem{ID: name, Name: name, Description: about})
		}
	}
	if !slices.Contains(s.models, s.told.model) {
		s.models = slices.Insert(s.models, 0, s.told.model)
	}
	for _, model := range s.models {
		models = append(models, menuItem{Value: model.String(), Name: model.String()})
	}
	for _, effort := range config.Efforts() {
		efforts = append(efforts, menuItem{Value: effort, Name: effort})
	}
	return menus{Modes: state, Options: []menu{
		{"select", modeOption, "Mode", "mode", state.Current, modes},
		{"select", modelOption, "Model", "model", s.told.model.String(), models},
		{"select", effortOption, "Reasoning effort", "thought_level", s.told.effort, efforts},
	}}
}

// set takes effect from the next call or request on, in a running turn too.
func (s *settings) set(option, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.app.Agent()
	var known []string
	switch option {
	case modeOption:
		for _, mode := range permissions.Modes() {
			known = append(known, string(mode))
			if string(mode) != value {
				continue
			}
			if err := s.app.Config().CheckMode(mode); err != nil {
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

// tellSettings brings the editor's menus up to date.
func (t *thread) tellSettings() {
	s := &t.settings
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.app == nil || s.told == s.now() {
		return
	}
	before := s.told
	s.told = s.now()
	if s.told.mode != before.mode {
		t.update(modeUpdate{tag{"current_mode_update"}, string(s.told.mode)})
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
	t.tellSettings() // the mode has two menus
	return menus{Options: t.settings.describe().Options}, nil
}

func (t *thread) commands() []host.Command {
	return slices.DeleteFunc(t.app.Commands(), func(command host.Command) bool {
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

func (t *thread) tellUsage(current *agent.Agent) {
	conversation := current.Recorder().Conversation()
	usage := usageUpdate{tag: tag{"usage_update"}, Used: conversation.Tokens(), Size: current.Model().Window()}
	if _, total := current.Recorder().Meter().Usage(); total.Cost > 0 {
		usage.Cost = cost{total.Cost, "USD"}
	}
	t.update(usage)
}
