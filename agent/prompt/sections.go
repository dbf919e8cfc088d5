package prompt

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/agent/toolset"
	"agentrc/internal/paths"
	"agentrc/tools"
)

// Scope says how much an agent is told.
type Scope int

// The scopes, narrowest first.
const (
	Nothing      Scope = iota // a lone completion
	Instructions              // the user's and the project's AGENTS.md
	Workspace                 // also the place, the date and the branch
	Everything                // also what only the main agent needs
)

// Source states one more section for the main agent, at the start of each turn.
type Source func(context.Context) (topic, text string, problem error)

// Sections keeps the model told of its context. The sections that are known at the start go into
// the system prompt, and each later change into a note. Only the goroutine of the turn uses it.
type Sections struct {
	Instructions string
	Scope        Scope
	// StatesMode is false for a subagent whose instructions say all there is about its mode.
	StatesMode bool
	// Unattended: nobody can be asked. IgnoreProject: nothing that the project wrote is read.
	Unattended, IgnoreProject bool
	// Reloaded is set if the user has just changed the configuration, so that any change of the tools counts.
	Reloaded bool
	Sources  []Source
	// GitAhead, if set, was begun before the session.
	GitAhead *GitFacts

	Config   *config.Config
	Env      func() *tools.Env
	Tools    *toolset.Set
	Policy   *gate.Policy
	Recorder *session.Recorder

	// read holds the sections that come from files. It is nil at the start of a turn.
	read map[string]string
	// folders are those whose instructions apply.
	folders map[string]bool
	// waiting holds the instructions for paths that have not been touched yet.
	waiting []InstructionFile
	// lastInstructions has those of each folder as they were last read.
	lastInstructions map[string]string
	// reported keeps a problem from being told at every turn.
	reported map[string]bool
	// serverChanges is the section on topicServerChanges.
	serverChanges string
	// pinnedFor is the model for which the system prompt was last checked, or nil.
	pinnedFor *providers.ModelRef
}

const (
	topicServerChanges = "changes to the MCP tools"
	topicGuides        = "the MCP servers' instructions"
)

// BeginTurn has the files read again.
func (s *Sections) BeginTurn() { s.read = nil }

// Update adds a note for each section that is no longer as the model was told.
func (s *Sections) Update(ctx context.Context) error {
	conversation := s.Recorder.Conversation()
	sections := map[string]string{}
	// Until the system prompt is checked, they may yet go into that.
	if s.pinnedFor != nil {
		sections = s.current(ctx)
		sections[topicServerChanges] = s.serverChanges
	}
	// A model assumes that it may make changes until it hears otherwise.
	mode := s.Policy.Live.Mode()
	if s.StatesMode && (mode.ReadOnly() || conversation.Fact(TopicMode) != "") {
		sections[TopicMode] = Mode(mode)
	}
	for _, topic := range slices.Sorted(maps.Keys(sections)) {
		note := event.Note{Topic: topic, Text: sections[topic]}
		if note.Text == conversation.Fact(topic) {
			continue
		}
		if note.Text == "" {
			note.Text, note.Gone = session.GoneText(topic), true
		}
		if err := s.Recorder.Record(note); err != nil {
			return err
		}
	}
	return nil
}

// Touch takes in the instructions of the folders above files.
func (s *Sections) Touch(ctx context.Context, files []string) {
	if s.Scope == Nothing || len(files) == 0 {
		return
	}
	s.readOnce(ctx)
	for _, file := range files {
		folder := filepath.Dir(file)
		for paths.Within(s.Env().Workspace, folder) && !s.folders[folder] {
			s.folders[folder] = true
			s.readInstructions(ctx, folder)
			folder = filepath.Dir(folder)
		}
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(file InstructionFile) bool {
		applies := file.appliesTo(files)
		if applies {
			s.set(topicScoped+file.Path, file.fact(s.Env().Dirs), nil)
		}
		return applies
	})
}

// current returns what the model should know now, by topic. An empty text means that there is nothing.
func (s *Sections) current(ctx context.Context) map[string]string {
	if s.Scope == Nothing {
		return map[string]string{}
	}
	s.readOnce(ctx)
	sections := maps.Clone(s.read)
	if s.Scope >= Workspace {
		maps.Copy(sections, Facts(s.Env().Dirs, time.Now()))
		sections[topicSandbox] = s.sandboxSection()
	}
	if s.Scope == Everything {
		options := s.Policy.Live.Options()
		sections[TopicApproval] = Approval(options.Approval, s.Unattended)
		sections[TopicAttribution] = Attribution(options.Attribution)
	}
	return sections
}

// readOnce reads the files, unless this turn has.
func (s *Sections) readOnce(ctx context.Context) {
	if s.read != nil {
		return
	}
	s.read = map[string]string{}
	dirs := s.Env().Dirs
	if s.folders == nil {
		s.folders, s.reported = map[string]bool{}, map[string]bool{}
		for _, folder := range append(dirs.Folders(), InstructedFolders(s.Recorder.Conversation().Topics())...) {
			s.folders[folder] = true
		}
	}
	s.waiting = nil
	for _, topic := range s.Recorder.Conversation().Topics() {
		if strings.HasPrefix(topic, topicScoped) {
			s.read[topic] = "" // unless its file is still there
		}
	}
	s.setInstructions(topicInstructions, s.reader(ctx).Own())
	for folder := range s.folders {
		s.readInstructions(ctx, folder)
	}
	if s.Scope >= Workspace {
		s.read[TopicBranch] = Branch(dirs)
	}
	if s.Scope == Everything {
		for _, source := range s.Sources {
			s.set(source(ctx))
		}
		s.set(topicGuides, toolset.Guides(s.Tools.Registry(ctx).Specs()), nil)
	}
}

func (s *Sections) reader(ctx context.Context) InstructionReader {
	return InstructionReader{
		Dirs: s.Env().Dirs, Options: &s.Config.Options, Hidden: s.Policy.Rules.Hidden,
		MayRead: func(path string) bool { return s.Policy.MayRead(ctx, tools.ReadTool, path) },
	}
}

// setInstructions states under a topic the files that always apply, and returns that text.
func (s *Sections) setInstructions(topic string, files []InstructionFile) string {
	var facts []string
	for _, file := range files {
		s.report(file.Problem)
		switch {
		case file.Text == "":
		case file.Globs == nil:
			facts = append(facts, file.fact(s.Env().Dirs))
		case s.Recorder.Conversation().Fact(topicScoped+file.Path) != "":
			s.set(topicScoped+file.Path, file.fact(s.Env().Dirs), nil)
		default:
			s.waiting = append(s.waiting, file)
		}
	}
	fact := strings.Join(facts, "\n\n")
	s.set(topic, fact, nil)
	return fact
}

func (s *Sections) readInstructions(ctx context.Context, folder string) {
	if s.IgnoreProject {
		s.set(TopicOf(folder), "", nil) // a resumed session may have been told of them
		return
	}
	fact := s.setInstructions(TopicOf(folder), s.reader(ctx).In(folder))
	// A process that was left running may have changed them, and no call would have told of that.
	if last, known := s.lastInstructions[folder]; known && last != fact && s.Scope == Everything {
		s.Recorder.Notifyf("The model is given the changed instructions of %q.", s.Env().Show(folder))
	}
	if s.lastInstructions == nil {
		s.lastInstructions = map[string]string{}
	}
	s.lastInstructions[folder] = fact
}

func (s *Sections) set(topic, text string, problem error) {
	s.read[topic] = s.Env().Launcher.Secrets.Mask(text)
	s.report(problem)
}

func (s *Sections) report(problem error) {
	if problem != nil && !s.reported[problem.Error()] {
		s.reported[problem.Error()] = true
		s.Recorder.Warnf("%v", problem)
	}
}
