package tools

import (
	"encoding/json"
	"strings"
	"testing"
)

type sampleArgs struct {
	Path  string   `json:"path"`
	Count int      `json:"count,omitempty"`
	Ratio float64  `json:"ratio,omitempty"`
	All   bool     `json:"replace_all,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Items []struct {
		Line int `json:"line"`
	} `json:"items,omitempty"`
}

func sample(name string, aliases ...string) Tool {
	return New(Spec{Name: name, Aliases: aliases, Adapt: func(_ string, args Args) error {
		args.Rename("path", "file_path")
		return nil
	}}, func(*Env, sampleArgs) (Action, error) { return Action{}, nil })
}

func configured(name, schema string) Tool {
	return typed[struct{}]{Spec{Name: name, Source: "rc", Schema: Given(json.RawMessage(schema))},
		func(*Env, struct{}) (Action, error) { return Action{}, nil }}
}

func TestNamesAsModelsWriteThem(t *testing.T) {
	registry := NewRegistry(sample("read_file", "read"), sample("execute_command", "bash", "shell", "exec"), sample("grep"),
		configured("shell", "{}"), configured("mcp_git__status", "{}"))
	for written, want := range map[string]string{
		"read_file": "read_file", "Read": "read_file", "readFile": "read_file", "READ-FILE": "read_file", "read_file\n\"": "read_file",
		"functions.read_file": "read_file", "functions.Read:3": "read_file", "default_api:read_file": "read_file",
		"read_file<|channel|>commentary": "read_file", "read_filejson": "read_file", "functions_read_file": "read_file",
		"read_file()": "read_file", "read_file_tool": "read_file", "BashTool": "execute_command", "container.exec": "execute_command",
		"Grep": "grep", "shell": "shell", "Shell": "shell", "functions.shell": "shell", "functions.mcp_git__status": "mcp_git__status",
		"mcp__git__status": "", "mcp_other__read_file": "", "mcp_read_file": "", "mcp.read_file": "", "MCP_git__status": "",
		"functions.mcp__x__bash": "", "git.read_file": "", "jira.read": "", "status": "", "read_file.grep": "", "unread_file": "", "": "", "tool": "",
	} {
		name, _, found := registry.Resolve(written)
		if found != (want != "") || found && name != want {
			t.Errorf("%q gives %q, %v; want %q", written, name, found, want)
		}
	}
}

func TestArgumentsAsModelsWriteThem(t *testing.T) {
	registry := NewRegistry(sample("t"))
	for written, want := range map[string]string{
		`{"path":"a","count":"5","ratio":" 0.5","replace_all":"True"}`:  `{"count":5,"path":"a","ratio":0.5,"replace_all":true}`,
		`{"path":"a","count":5.0,"replace_all":0}`:                      `{"count":5,"path":"a","replace_all":false}`,
		`{"path":7,"count":"1e2","replace_all":"yes"}`:                  `{"count":100,"path":"7","replace_all":true}`,
		`{"filePath":"a","replaceAll":true}`:                            `{"path":"a","replace_all":true}`,
		`{"path":"a","file_path":"a"}`:                                  `{"path":"a"}`,
		`{"path":"a","count":"","ratio":"None","tags":null,"other":[]}`: `{"path":"a"}`,
		`{"path":"a","tags":"x","items":"[{\"Line\":\"3\"}]"}`:          `{"items":[{"line":3}],"path":"a","tags":["x"]}`,
		`{"path":"a","items":{"line":3}}`:                               `{"items":[{"line":3}],"path":"a"}`,
		`{"path":"a","description":"why","dry_run":"false"}`:            `{"path":"a"}`,
		`{"name":"t","arguments":{"path":"a"}}`:                         `{"path":"a"}`,
		`"{\"path\":\"a\"}"`:                                            `{"path":"a"}`,
		`[{"path":"a"}]`:                                                `{"path":"a"}`,
		`"a"`:                                                           `{"path":"a"}`,
		"```json\n{\"path\":\"a\",}\n```":                               `{"path":"a"}`,
		"{\"path\":\"a\n<b>\"}}":                                        `{"path":"a\u000a<b>"}`,
	} {
		if _, got, err := registry.Prepare(nil, "t", "t", written); err != nil || string(got) != want {
			t.Errorf("%s gives %s, %v; want %s", written, got, err, want)
		}
	}
}

func TestWhatCannotBeTakenShowsTheRightCall(t *testing.T) {
	registry := NewRegistry(sample("t"))
	for written, want := range map[string]string{
		`{"path":"a","dry_run":true}`:        `takes no "dry_run"`,
		`{"path":"a","overwrite":false}`:     `takes no "overwrite"`,
		`{"path":"a","file_path":"b"}`:       `takes no "file_path"`,
		`{"path":"a","cuont":1}`:             `did you mean "count"`,
		`{"count":1}`:                        `"path" is missing`,
		`{"path":"a","count":"5.5"}`:         "count",
		`{"path":"a","count":"NaN"}`:         "count",
		`{"path":"a","replace_all":"maybe"}`: "replace_all",
		`{"path":1.10}`:                      "path",
		`{"path":"a","tags":"[\"x\""}`:       "tags",
		`{"path":"a`:                         "not valid JSON",
		`{"path":"a"`:                        "not valid JSON",
		`{"path":"\d"}`:                      "not valid JSON",
		`{"path":"a"}{"path":"b"}`:           "not valid JSON",
		`[1]`:                                "one JSON object",
	} {
		_, _, err := registry.Prepare(nil, "t", "t", written)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `like this: {"path": "...", "count": 1`) {
			t.Errorf("%s gives %v; want %q and an example", written, err, want)
		}
	}
}

func TestAConfiguredToolLosesNothingThatItMightMean(t *testing.T) {
	const properties = `{"type":"object","properties":{"n":{"anyOf":[{"type":"integer"},{"type":"null"}]},"id":{"type":["string","integer"]}}`
	registry := NewRegistry(configured("open", properties+"}"), configured("closed", properties+`,"additionalProperties":false}`))
	const written = `{"description":"d","id":"007","n":"3"}`
	if _, got, err := registry.Prepare(nil, "open", "open", written); err != nil || string(got) != `{"description":"d","id":"007","n":3}` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, _, err := registry.Prepare(nil, "closed", "closed", written); err == nil {
		t.Error("a description was dropped")
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"path":"a","items":"[{\"line\":\"3\"}]"}`)
	f.Add("```json\n{\"path\":\"a\n\",}}```")
	registry := NewRegistry(sample("t"))
	f.Fuzz(func(t *testing.T, written string) {
		_, once, err := registry.Prepare(nil, "t", "t", written)
		if err != nil {
			return
		}
		if _, twice, err := registry.Prepare(nil, "t", "t", string(once)); err != nil || string(twice) != string(once) {
			t.Errorf("%s is read again as %s, %v", once, twice, err)
		}
	})
}
