package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/app"
	"agentrc/permissions"
	"agentrc/tools/spell"
)

// The ids of the session's options.
const modeOption, modelOption, effortOption = "mode", "model", "reasoning_effort"

// settings are what the editor's menus show. The lists are copies, since a
// menu may be used while /reload replaces the configuration.
type settings struct {
	// picked is the mode that the user last picked in the editor.
	picked atomic.Pointer[permissions.Mode]
	// surveyed is the provider that was in use at the last survey, and commands are those
	// that the editor was last offered. Only the running job touches them.
	surveyed, commands string

	mu     sync.Mutex
	app    *app.App
	modes  []app.ModeOffer
	models []providers.Choice
	// told is what the editor shows, or zero if the lists have changed since.
	told chosen
}

type chosen struct {
	mode   permissions.Mode
	model  providers.Choice
	effort string
}

func (s *settings) survey(ctx context.Context, a *app.App) {
	modes, models := a.Modes(), a.Models(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.app, s.modes, s.models, s.told.model, s.surveyed = a, modes, models, providers.Choice{}, a.Agent().Choice().Provider
}

func (s *settings) now() chosen {
	current := s.app.Agent()
	return chosen{current.Mode(), current.Choice(), current.Options().ReasoningEffort}
}

// describe gives the menus, for an answer to the editor.
func (s *settings) describe() (*sdk.SessionModeState, []sdk.SessionConfigOption) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told = s.now()
	return s.menus()
}

func (s *settings) menus() (*sdk.SessionModeState, []sdk.SessionConfigOption) {
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(s.told.mode)}
	var modes, models, efforts sdk.SessionConfigSelectOptionsUngrouped
	item := func(value string) sdk.SessionConfigSelectOption {
		return sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(value), Name: value}
	}
	for _, offer := range s.modes {
		if offer.Problem == nil {
			mode := item(string(offer.Mode))
			mode.Description = &offer.About
			modes = append(modes, mode)
			state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(offer.Mode), Name: mode.Name, Description: mode.Description})
		}
	}
	if !slices.Contains(s.models, s.told.model) {
		s.models = slices.Insert(s.models, 0, s.told.model)
	}
	for _, model := range s.models {
		models = append(models, item(model.String()))
	}
	for _, effort := range agent.Efforts() {
		efforts = append(efforts, item(effort))
	}
	menu := func(id sdk.SessionConfigId, name string, category sdk.SessionConfigOptionCategory, current string, items sdk.SessionConfigSelectOptionsUngrouped) sdk.SessionConfigOption {
		return sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
			Id: id, Name: name, Category: &category, CurrentValue: sdk.SessionConfigValueId(current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &items},
		}}
	}
	return state, []sdk.SessionConfigOption{
		menu(modeOption, "Mode", sdk.SessionConfigOptionCategoryMode, string(s.told.mode), modes),
		menu(modelOption, "Model", sdk.SessionConfigOptionCategoryModel, s.told.model.String(), models),
		menu(effortOption, "Reasoning effort", sdk.SessionConfigOptionCategoryThoughtLevel, s.told.effort, efforts),
	}
}

// set takes effect from the next call or request on, in a running turn too.
func (s *settings) set(option sdk.SessionConfigId, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.app.Agent()
	var known []string
	switch option {
	case modeOption:
		for _, offer := range s.modes {
			if known = append(known, string(offer.Mode)); string(offer.Mode) == value {
				if offer.Problem == nil {
					current.SetMode(offer.Mode)
					s.picked.Store(&offer.Mode)
				}
				return offer.Problem
			}
		}
	case modelOption:
		for _, model := range s.models {
			if known = append(known, model.String()); model.String() == value {
				current.SetChoice(model)
				return nil
			}
		}
		return fmt.Errorf("%w; /model takes any name", spell.Unknown("model", value, known))
	case effortOption:
		return current.Change(agent.Setting{Name: effortOption, Value: agent.JSON(value), Source: "the editor"})
	default:
		return spell.Unknown("option", string(option), []string{modeOption, modelOption, effortOption})
	}
	return spell.Unknown("mode", value, known)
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
	state, options := s.menus()
	if s.told.mode != before.mode {
		t.update(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: state.CurrentModeId}})
	}
	t.update(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: options}})
}

// SetSessionMode implements sdk.Agent.
func (s *server) SetSessionMode(_ context.Context, r sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	_, err := s.set(r.SessionId, modeOption, string(r.ModeId))
	return sdk.SetSessionModeResponse{}, err
}

// SetSessionConfigOption implements sdk.Agent.
func (s *server) SetSessionConfigOption(_ context.Context, r sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	if r.ValueId == nil {
		return sdk.SetSessionConfigOptionResponse{}, invalid("no option is a switch; give one of the option's values")
	}
	options, err := s.set(r.ValueId.SessionId, r.ValueId.ConfigId, string(r.ValueId.Value))
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: options}, err
}

func (s *server) set(id sdk.SessionId, option sdk.SessionConfigId, value string) ([]sdk.SessionConfigOption, error) {
	t, err := s.find(id)
	if err != nil {
		return nil, err
	}
	if err := t.settings.set(option, value); err != nil {
		return nil, invalid("%w", err)
	}
	t.tellSettings() // the mode has two menus
	_, options := t.settings.describe()
	return options, nil
}

func (t *thread) commands() []app.Command {
	return slices.DeleteFunc(t.app.Commands(), func(command app.Command) bool {
		return command.TypedOnly || insteadOf(app.Line{Command: &command}) != ""
	})
}

// offerCommands lists the slash commands, if they have changed.
func (t *thread) offerCommands() {
	var offered []sdk.AvailableCommand
	for _, command := range t.commands() {
		entry := sdk.AvailableCommand{Name: command.Name, Description: command.Help}
		if command.IsSkill() {
			command.Args = "[TEXT]"
		}
		if command.Args != "" {
			entry.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: command.Args}}
		}
		offered = append(offered, entry)
	}
	if listed := string(agent.JSON(offered)); listed != t.settings.commands {
		t.settings.commands = listed
		t.update(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: offered}})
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
	conversation := current.Conversation()
	usage := &sdk.SessionUsageUpdate{Used: int64(conversation.Tokens()), Size: int64(current.Window())}
	if _, total := current.Usage(); total.Cost > 0 {
		usage.Cost = &sdk.Cost{Amount: total.Cost, Currency: "USD"}
	}
	t.update(sdk.SessionUpdate{UsageUpdate: usage})
}
