package reference_test

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	gopher "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/subagent"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/suggest"
	"agentrc/lua/api"
	"agentrc/lua/caller"
	"agentrc/lua/dsl"
	"agentrc/lua/host"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
	"agentrc/tools/background"
)

// inState runs use in a state that has all of the API.
func inState(t *testing.T, use func(*vm.VM, *gopher.LState)) {
	t.Helper()
	dir := t.TempDir()
	options := dsl.Options{Dirs: paths.Dirs{Dir: dir, Workspace: dir, Home: dir}, Launcher: proc.NewLauncher(dir, nil)}
	state := vm.New(vm.Options{Dir: dir, Launcher: options.Launcher})
	defer state.Close()
	if err := state.Do(vm.DryRun(caller.With(t.Context(), new(agent.Agent)), func(string) {}), func(L *gopher.LState) error {
		host.Install(state, L)
		dsl.Install(state, L, config.New(), options)
		api.Install(state, L, api.Options{Dirs: options.Dirs})
		use(state, L)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

func evaluate(t *testing.T, code string) (err error) {
	t.Helper()
	inState(t, func(state *vm.VM, L *gopher.LState) {
		var chunk *gopher.LFunction
		if chunk, err = state.Load(L, "probe", []byte(code)); err == nil {
			_, err = state.Call(L, chunk)
		}
	})
	return err
}

func shapes() map[string]*reference.Shape {
	all := map[string]*reference.Shape{}
	for _, section := range reference.Sections() {
		for _, shape := range section.Shapes {
			all[shape.Name] = shape
		}
	}
	return all
}

func wantSame(t *testing.T, what string, described, actual []string) {
	t.Helper()
	for _, name := range described {
		if !slices.Contains(actual, name) {
			t.Errorf("%s: the reference has %s, which does not exist", what, name)
		}
	}
	for _, name := range actual {
		if !slices.Contains(described, name) {
			t.Errorf("%s: the reference lacks %s", what, name)
		}
	}
}

// leaves names the functions and values below name. A table that only holds others is not one itself.
func leaves(name string, value gopher.LValue) []string {
	table, isTable := value.(*gopher.LTable)
	if !isTable {
		return []string{name}
	}
	var names []string
	if name == "agent" {
		names = leaves("agent.session", table.Metatable.(*gopher.LTable).RawGetString("__index").(*gopher.LTable).RawGetString("session"))
	} else if table.Metatable != gopher.LNil {
		names = append(names, name)
	}
	table.ForEach(func(key, member gopher.LValue) { names = append(names, leaves(name+"."+key.String(), member)...) })
	return names
}

func TestGlobalsAreThoseOfTheState(t *testing.T) {
	standard, bare := map[gopher.LValue]bool{}, vm.New(vm.Options{})
	defer bare.Close()
	if err := bare.Do(t.Context(), func(L *gopher.LState) error {
		L.G.Global.ForEach(func(name, _ gopher.LValue) { standard[name] = true })
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	var described, actual []string
	inState(t, func(_ *vm.VM, L *gopher.LState) {
		L.G.Global.ForEach(func(name, value gopher.LValue) {
			if !standard[name] {
				actual = append(actual, leaves(name.String(), value)...)
			}
		})
	})
	for _, section := range reference.Sections() {
		for _, global := range section.Globals {
			if section.Title != "Tests" { // those are checked through agent test
				described = append(described, global.Name)
			}
		}
	}
	wantSame(t, "globals", described, actual)
}

func TestEventsAreThoseOfTheAgent(t *testing.T) {
	var described, actual []string
	for _, section := range reference.Sections() {
		for _, event := range section.Events {
			described = append(described, event.Name)
			hook := hook.Event(event.Name)
			if strings.Contains(event.Doc, "deny(") != hook.CanDeny() || strings.Contains(event.Doc, "rewrite(") != hook.CanRewrite() {
				t.Errorf("the reference is wrong about what a hook on %s may do", hook)
			}
		}
	}
	for _, event := range hook.Events() {
		actual = append(actual, string(event))
	}
	wantSame(t, "events", described, append(actual, "show_call"))
}

// inputs has, for each table that a function takes, a sound call with room for one more key.
var inputs = map[string]string{
	"Use":            `use { provider = "openai", %s }`,
	"Provider":       `provider "p" { %s }`,
	"Price":          `provider "p" { price = { input = 1, output = 1, %s } }`,
	"Options":        `set { %s }`,
	"SystemPrompt":   `system_prompt { text = "t", %s }`,
	"ToolRules":      `allow_tool "execute_command" { %s }`,
	"Commands":       `allow_commands { "ls", %s }`,
	"Restriction":    `deny_commands { "ls", %s }`,
	"Sandbox":        `sandbox { %s }`,
	"Verify":         `verify { "true", %s }`,
	"Server":         `mcp_server "s" { command = "c", %s }`,
	"LanguageServer": `lsp "gopls" { %s }`,
	"Tool":           `tool "t" { run = print, %s }`,
	"Skill":          `skill "s" { run = print, %s }`,
	"Subagent":       `subagent "s" { %s }`,
	"HookOptions":    `on("turn_end", print, { %s })`,
	"BindOptions":    `key("f2", print, { %s })`,
	"AskOptions":     `agent.ask("q", { %s })`,
	"RunOptions":     `agent.run("q", { %s })`,
	"NoteOptions":    `agent.note("n", { %s })`,
	"SpawnOptions":   `agent.spawn(print, { %s })`,
	"PromptOptions":  `prompt("p", { %s })`,
	"MapOptions":     `agent.map({}, print, { %s })`,
	"ShOptions":      `sh("true", { %s })`,
	"HTTPOptions":    `http.get("http://127.0.0.1:1", { %s })`,
}

func TestEachFunctionTakesItsKeysAndNoOthers(t *testing.T) {
	for name, call := range inputs {
		keys := shapes()[name].Keys()
		// The error for an unknown key lists the known ones, if they are few. Long lists come from the reference itself.
		_, want, _ := strings.Cut(suggest.Unknown("key", "zzz", keys).Error(), "key")
		if err := evaluate(t, fmt.Sprintf(call, "zzz = 1")); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that ends with%s", name, err, want)
		}
		// No key takes a coroutine, so one that is accepted is never read.
		for _, key := range keys {
			err := evaluate(t, fmt.Sprintf(call, key+" = coroutine.create(function() end)"))
			if err == nil || !strings.Contains(err.Error(), key) || strings.Contains(err.Error(), "unknown") {
				t.Errorf("%s.%s with a wrong type: got %v", name, key, err)
			}
		}
	}
}

// structs has the Go types whose JSON Lua gets.
var structs = map[string]any{
	"Request": hook.RequestDetails{}, "SessionEvent": hook.SessionDetails{}, "Turn": hook.TurnDetails{},
	"Response": hook.ResponseDetails{}, "ProviderError": hook.ErrorDetails{}, "Wait": hook.WaitDetails{},
	"Status": event.Status{}, "Report": subagent.Report{}, "Usage": llm.Usage{}, "ListedTool": llm.Tool{}, "Part": llm.Part{},
	"Task": background.Task{},
}

func TestFieldsAreThoseOfTheStructs(t *testing.T) {
	for name, value := range structs {
		var described, actual []string
		for _, field := range shapes()[name].Fields {
			if field.Optional() {
				field.Name += ",omitempty"
			}
			described = append(described, field.Name)
		}
		for field := range reflect.TypeOf(value).Fields() {
			actual = append(actual, strings.Replace(field.Tag.Get("json"), "omitzero", "omitempty", 1))
		}
		wantSame(t, name, described, actual)
	}
}

func TestEachShapeIsDefinedAndUsed(t *testing.T) {
	var defined, used []string
	for name := range shapes() {
		defined = append(defined, name)
	}
	uses := regexp.MustCompile(`(?m)^---@class \(exact\) agent\..*`).ReplaceAllString(reference.Stubs(), "")
	for _, match := range regexp.MustCompile(`agent\.([A-Z]\w+)`).FindAllStringSubmatch(uses, -1) {
		used = append(used, match[1])
	}
	wantSame(t, "shapes", defined, used)
}

func TestEachHostFunctionSaysHowItIsJournalled(t *testing.T) {
	var declared map[string]vm.Journaling
	inState(t, func(state *vm.VM, _ *gopher.LState) { declared = state.Declared() })
	for _, section := range reference.Sections() {
		if section.Title != "The agent" && section.Title != "Host functions" {
			continue
		}
		for _, global := range section.Globals {
			if _, found := declared[global.Name]; !found && global.Type == "" {
				t.Errorf("%s is not made with VM.Define, so a workflow would not journal it", global.Name)
			}
		}
	}

	manual, err := os.ReadFile("../../docs/workflows.md")
	if err != nil {
		t.Fatal(err)
	}
	for recovery, words := range map[vm.Recovery]string{
		vm.Resume: "The subagent goes on", vm.Repeat: "It runs again", vm.Report: "It raises",
	} {
		var actual []string
		for name, journaling := range declared {
			if !journaling.Skip && journaling.Recovery == recovery {
				actual = append(actual, "`"+name+"`")
			}
		}
		row := regexp.MustCompile(`(?m)^\| (.*) \| ` + words).FindSubmatch(manual)
		if row == nil {
			t.Fatalf("docs/workflows.md has no row %q", words)
		}
		wantSame(t, "docs/workflows.md: "+words, strings.Split(string(row[1]), ", "), actual)
	}
}
