package agent

import (
	"testing"

	"agentrc/tools"
	"agentrc/tools/files"
)

func TestCallsInTextAreToldFromAnswers(t *testing.T) {
	registry := tools.NewRegistry(files.Tools()...)
	for text, want := range map[string]bool{
		"I will read it.\n<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>": true,
		"<tool_call>{\"name\": \"made_up\", \"arguments\": {}}</tool_call>\nDone.":                                         true,
		"<function_calls>\n<invoke name=\"read_file\">":                                                                    true,
		`[TOOL_CALLS]read_file[ARGS]{"path":"a"}`:                                                                          true,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function":                                                                  true,
		`<|channel|>commentary to=functions.read_file {"path":"a"}`:                                                        true,
		`{"name": "read_file", "parameters": {"path": "a"}}`:                                                               true,
		"Next:\n```json\n{\n  \"name\": \"read_file\",\n  \"arguments\": {\"path\": \"a\"}\n}\n```":                        true,
		`{"type":"function","function":{"name":"read_file","arguments":"{}"}}`:                                             true,
		"```tool_code\nprint(default_api.read_file(path=\"a\"))\n```":                                                      true,
		"<read_file>\n<path>a</path>\n</read_file>":                                                                        true,
		"Fixing.\n```json\n{\"name\": \"read_file\", \"arguments\": {}}\n```\nIt is fixed.":                                true,
		`I will read it. {"arguments":{"path":"a"},"name":"read_file"}`:                                                    true,
		"<tools>{\"name\":\"Read\",\"arguments\":{}}</tools>":                                                              true,
		`read_file("a")`: true,
		"So:\n```bash\nread_file path=a\n```\nThat reads it.": true,
		"Run:\n```bash\nmy_tool path=a\n```":                  false,
		"Next:\n```python\nread_file(path=\"a\")\n```":        true,
		"Thought: hm\nAction: read_file\nAction Input: a":     true,
		"<｜DSML｜function_calls>":                              true,
		`[read_file(path="a")]`:                               true,
		"*** Begin Patch\n*** Add File: a\n+x\n*** End Patch": true,

		"Done.": false,
		"Like so:\n```text\n{\"name\": \"read_file\", \"arguments\": {}}\n```":              false,
		"Qwen wraps a call in `<tool_call>{...}</tool_call>`.":                              false,
		"The parser looks for <tool_call> tags in the text.":                                false,
		"Like so:\n```\n<tool_call>{\"name\":\"read_file\"}</tool_call>\n```\nThat is all.": false,
		"Use:\n```python\nimport x\nread_file(path=\"a\")\n```":                             false,
		"```\nfile.read(size=1)\nfs.write({\"a\": 1})\n```":                                 false,
		"```json\n{\"name\": \"read\", \"args\": [\"--fast\"]}\n```":                        false,
		"```xml\n<edit>\n <item>\n```":                                                      false,
		`{"name": "Ada", "arguments": []}`:                                                  false,
		"I used read_file(path=a) to check it.":                                             false,
		"<ul>\n<li>a</li></ul>":                                                             false,
	} {
		if got := isCallInText(text, registry); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
