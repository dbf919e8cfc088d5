package main

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"agentrc/internal/testkit"
)

func TestConfigurationLoadsFromUTF16(t *testing.T) {
	for name, order := range map[string]unicode.Endianness{"little": unicode.LittleEndian, "big": unicode.BigEndian} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, call("read_file", "path", "notes"), says(`{"né":1}`))
			for path, content := range map[string]string{
				"~/.agentrc.lua":                    "print(require 'word')\r\nplugin 'kit' { path = '~/kit' }\r\n",
				"~/.config/agent/lua/word.lua":      "return 'café'",
				"~/.config/agent/settings.json":     `{"version": 1, "max_steps": 77}`,
				"~/.config/agent/plugins.json":      `{"version": 1, "plugins": {}}`,
				"~/.config/agent/hooks.json":        `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch arrêt"}]}]}}`,
				"~/.agents/skills/lua_skill.lua":    `skill "in_lua" { run = function() end }`,
				"~/.agents/skills/in-text/SKILL.md": "---\nname: in-text\ndescription: Déjà\n---\nBody",
				"~/kit/.claude-plugin/plugin.json":  `{"name": "kit"}`,
				"~/kit/.mcp.json":                   `{"of_kit": {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "disabled": true}}`,
				".agentrc.lua":                      `deny_commands { "détruire *" }`,
				".mcp.json":                         `{"mcpServers": {"of_project": {"command": "true", "disabled": true}}}`,
				".env":                              "API_TOKEN=zq81kfm20vnd73hs\r\n",
				"schema.json":                       `{"required": ["né"]}`,
			} {
				encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(content)
				testkit.Must(t, err)
				r.write(path, encoded)
			}
			r.write("notes", "zq81kfm20vnd73hs")

			r.wantIn(r.runTo(0, "trust"), `+deny_commands { "détruire *" }`, `+{"mcpServers": {"of_project"`)
			stdout, stderr, _ := r.run("check")
			r.wantIn(stdout+stderr, "café", "77", "détruire *", "in_lua", "in-text", "of_project", "of_kit")
			r.wantText(r.runTo(0, "--schema", "schema.json", "-p", "go"), `{"né":1}`+"\n")
			r.wantNotIn(r.last().ToolResults[0], "zq81kfm20vnd73hs")
			if !r.exists("arrêt") {
				t.Error("the hook did not run")
			}
		})
	}
}

func TestTrustShowsAScriptAsItsShellWillReadIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".agents/hooks.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bash .agents/stop.sh"}]}]}}`)
	r.write(".agents/stop.sh", "\xff\xfe\necho in plain sight\n")
	r.wantIn(r.runTo(0, "trust"), "+echo in plain sight")
}
