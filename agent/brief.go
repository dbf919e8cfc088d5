package agent

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
)

// FactSource states one more fact for the main agent, at the start of each turn.
type FactSource func(context.Context, *Agent) (topic, text string, problem error)

// briefing holds the facts that come from files. Only the goroutine in Run touches it.
type briefing struct {
	// facts is nil at the start of a turn, so that the files are read again.
	facts map[string]string
	// folders are those whose instructions apply.
	folders map[string]bool
	// reported keeps a problem from being told at every turn.
	reported map[string]bool
	// remote is the fact on topicRemote.
	remote string
}

// fixSetup logs the system prompt and the tool list. They stay as first logged,
// so that the provider's cache holds, unless the configuration has changed.
func (a *Agent) fixSetup(ctx context.Context) error {
	logged, reachable := a.Conversation().Setup, true
	if logged != nil {
		a.briefing.remote, reachable = a.remoteChanges(ctx, logged.Tools)
	}
	if a.setupFixed && reachable {
		return nil
	}
	setup := event.Setup{Instructions: a.instructions, Safe: a.ignoresProject, Servers: a.serverNames()}
	for _, tool := range a.Tools(ctx).All() {
		if spec := tool.Spec(); spec.IsListed() {
			setup.Tools = append(setup.Tools, llm.Tool{Name: spec.Name, Description: spec.Description, Schema: spec.Offered()})
		}
	}
	if logged == nil || !sameSetup(*logged, setup) && (a.reloaded || !reachable || !a.onlyServersDiffer(*logged, setup)) {
		a.briefing.remote = ""
		if setup.Facts = a.facts(ctx); a.parent == nil && a.statesFacts {
			a.addGitFacts(ctx, setup.Facts, logged)
		}
		// A subfolder's instructions come as notes, which a compaction can drop.
		maps.DeleteFunc(setup.Facts, func(topic, text string) bool {
			folders := prompt.InstructedFolders([]string{topic})
			return text == "" || len(folders) > 0 && !paths.Within(folders[0], a.Env().Dir)
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		if logged != nil {
			a.Notify("The system prompt or the tools have changed since this session began; the new ones apply.")
		}
		if err := a.Record(setup); err != nil {
			return err
		}
	}
	a.setupFixed = true
	return nil
}

// addGitFacts adds those that take a process to find, and so are stated only once.
func (a *Agent) addGitFacts(ctx context.Context, facts map[string]string, logged *event.Setup) {
	env := a.Env()
	identity := make(chan string, 1)
	go func() { identity <- prompt.Identity(ctx, env.Dirs, env.Launcher) }()
	if logged != nil {
		facts[prompt.TopicStatus] = logged.Facts[prompt.TopicStatus] // by now some changes are the model's
	} else if !a.ignoresProject {
		facts[prompt.TopicStatus] = a.mask(prompt.Status(ctx, env.Dirs, env.Launcher, a.hidden))
	}
	facts[prompt.TopicIdentity] = <-identity
}

// refreshSetup brings the facts in the system prompt up to date, if that makes it shorter.
func (a *Agent) refreshSetup(ctx context.Context) (bool, error) {
	logged := a.Conversation().Setup
	setup := *logged
	setup.Facts = maps.Clone(logged.Facts)
	for topic, text := range a.facts(ctx) {
		if _, stated := setup.Facts[topic]; stated {
			setup.Facts[topic] = text
		}
	}
	maps.DeleteFunc(setup.Facts, func(_, text string) bool { return text == "" })
	if session.SetupBytes(&setup) >= session.SetupBytes(logged) {
		return false, nil
	}
	return true, a.Record(setup)
}

func sameSetup(a, b event.Setup) bool {
	return a.Instructions == b.Instructions && a.Safe == b.Safe && slices.EqualFunc(a.Tools, b.Tools, func(x, y llm.Tool) bool {
		return x.Name == y.Name && portable(x) == portable(y) && bytes.Equal(x.Schema, y.Schema)
	})
}

// portable is a description less what depends on the front end, so that a session keeps its cache in another.
func portable(tool llm.Tool) string {
	return strings.Replace(tool.Description, " terminal_action", "", 1)
}

// facts returns what the model should know now, by topic. An empty text means that there is nothing.
func (a *Agent) facts(ctx context.Context) map[string]string {
	if a.bare {
		return map[string]string{}
	}
	if a.briefing.facts == nil {
		a.readBriefing(ctx)
	}
	facts := maps.Clone(a.briefing.facts)
	if !a.statesFacts {
		return facts
	}
	maps.Copy(facts, prompt.Facts(a.Env().Dirs, time.Now()))
	if options := a.Options(); a.parent == nil {
		facts[prompt.TopicApproval], facts[prompt.TopicAttribution] = prompt.Approval(options.Approval, a.unattended), prompt.Attribution(options.Attribution)
	}
	return facts
}

func (a *Agent) readBriefing(ctx context.Context) {
	dirs, b := a.Env().Dirs, &a.briefing
	if b.facts = map[string]string{}; b.folders == nil {
		b.folders, b.reported = map[string]bool{}, map[string]bool{}
		conversation := a.Conversation()
		for _, folder := range append(dirs.Folders(), prompt.InstructedFolders(conversation.Topics())...) {
			b.folders[folder] = true
		}
	}
	a.learn(prompt.OwnInstructions(dirs))
	for folder := range b.folders {
		a.readInstructions(ctx, folder)
	}
	if a.statesFacts {
		b.facts[prompt.TopicBranch] = prompt.Branch(dirs)
	}
	if a.statesFacts && a.parent == nil {
		for _, source := range a.knowledge {
			a.learn(source(ctx, a))
		}
		var specs []tools.Spec
		for _, tool := range a.Tools(ctx).All() {
			specs = append(specs, tool.Spec())
		}
		a.learn(topicGuides, guidesOf(specs, maxGuideBytes), nil)
	}
}

func (a *Agent) learn(topic, text string, problem error) {
	a.briefing.facts[topic] = a.mask(text)
	if problem != nil && !a.briefing.reported[problem.Error()] {
		a.briefing.reported[problem.Error()] = true
		a.warn("%v", problem)
	}
}

func (a *Agent) readInstructions(ctx context.Context, folder string) {
	if a.ignoresProject {
		a.learn(prompt.TopicOf(folder), "", nil) // a resumed session may have been told of them
		return
	}
	a.learn(prompt.ProjectInstructions(a.Env().Dirs, folder, func(path string) bool {
		return a.decide(ctx, tools.ReadTool, permissions.Effects{Reads: []string{path}}).Verdict == permissions.Allow
	}))
}

// touch takes in the instructions of the folders above paths.
func (a *Agent) touch(ctx context.Context, pathList []string) {
	if a.bare || len(pathList) == 0 {
		return
	}
	if a.briefing.facts == nil {
		a.readBriefing(ctx)
	}
	for _, path := range pathList {
		for folder := filepath.Dir(path); paths.Within(a.Env().Workspace, folder) && !a.briefing.folders[folder]; folder = filepath.Dir(folder) {
			a.briefing.folders[folder] = true
			a.readInstructions(ctx, folder)
		}
	}
}

// tellChanges appends a note for each fact that is no longer as the model was told.
func (a *Agent) tellChanges(ctx context.Context) error {
	conversation := a.Conversation()
	facts := map[string]string{}
	// Until the setup is checked, they may yet go into the system prompt.
	if a.setupFixed {
		facts = a.facts(ctx)
		facts[topicRemote] = a.briefing.remote
	}
	// A model assumes that it may make changes until it hears otherwise.
	if mode := a.Mode(); a.hearsMode() && (mode.ReadOnly() || conversation.Fact(prompt.TopicMode) != "") {
		facts[prompt.TopicMode] = prompt.Mode(mode)
	}
	maps.DeleteFunc(facts, func(topic, text string) bool { return text == conversation.Fact(topic) })
	for _, topic := range slices.Sorted(maps.Keys(facts)) {
		note := event.Note{Topic: topic, Text: facts[topic]}
		if note.Text == "" {
			note.Text, note.Gone = session.GoneText(topic), true
		}
		if err := a.Record(note); err != nil {
			return err
		}
	}
	return nil
}

// hearsMode is false for a subagent that has no tools, or was set up to only read.
func (a *Agent) hearsMode() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.parent == nil || !a.bare && a.mode != permissions.ModeRead
}

// instructionsOf joins the built-in prompt and the user's. With the built-in one
// replaced, the model gets no facts but the instructions of the user and the project.
func instructionsOf(prompts []config.SystemPrompt) (instructions string, statesFacts bool) {
	lastReplacement := -1
	for i, p := range prompts {
		if p.Replace {
			lastReplacement = i
		}
	}
	var texts []string
	if lastReplacement < 0 {
		texts = append(texts, prompt.Main)
	}
	for i, p := range prompts {
		if !p.Replace || i == lastReplacement {
			texts = append(texts, strings.ToValidUTF8(strings.TrimSpace(p.Text), "\uFFFD"))
		}
	}
	return strings.Join(texts, "\n\n"), lastReplacement < 0
}
