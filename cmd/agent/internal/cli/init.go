package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/safewrite"
	"agentrc/internal/text"
	"agentrc/lua/reference"
)

// starter changes nothing until its user takes the dashes off an example.
const starter = `-- Your configuration of agent, in Lua 5.1. Take the dashes off what you want.
-- Then "agent check" shows the result, and /reload gives it to a running session.

-- The model. With none chosen, the first provider that has a key is used.
-- use { provider = "anthropic", model = "claude-opus-5-6" }

-- Any server that speaks one of the known APIs.
-- provider "lab" { api = "chat", base_url = "http://localhost:8000/v1", context_window = 65536 }

-- Edit the workspace without asking, and stop a turn after 100 requests.
-- set { mode = "edit", max_steps = 100 }

-- Instructions for every project.
-- system_prompt "Explain each change in one sentence."

-- Rules. Try one with: agent explain "git push origin"
-- allow_commands { "git add *", "go test *" }
-- deny_commands { "git push *" }
-- protect { ".github/workflows/**" }

-- What the model's work must pass before a turn ends, or it commits.
-- verify { "git diff --check", attempts = 3 }

-- Let the model read well-known documentation sites without asking.
-- allow_hosts { "standard" }

-- Language servers: definitions, renames, and the errors that an edit brings in.
-- enable_tool "lsp_*"

-- An MCP server. "agent mcp add" keeps them in JSON instead, and a project's .mcp.json is read too.
-- mcp_server "notes" { command = "notes-server", args = { "--stdio" } }

-- A hook, for what a pattern cannot say.
-- on("before_tool_use", function(name, args)
--   if name == "execute_command" and args.command:find "deploy" then
--     return deny "deploys go through CI"
--   end
-- end)

-- A tool for the model. A list runs with no shell to misread the model's text.
-- tool "blame" {
--   description = "Show who last changed each line of a file",
--   params = { path = "string: the file" },
--   read_only = true,
--   run = function(args) return sh { "git", "blame", "--", args.path } end,
-- }

-- A slash command: /review.
-- skill "review" {
--   description = "Review the uncommitted changes",
--   run = function() return prompt("Review this diff:\n" .. sh "git diff HEAD") end,
-- }
`

const luarcAdvice = `For completion and type checks, give lua-language-server this .luarc.json, in the folder
that you open in your editor:

{
  "runtime.version": "Lua 5.1",
  "workspace.library": [%s]
}`

// Init writes a starter rc, unless there is one, and the editor's type stubs.
// It needs no configuration, so it works while the rc is broken.
func Init(h *host.Host) error {
	rc, stubs := filepath.Join(h.Dirs.Home, ".agentrc.lua"), filepath.Join(h.Dirs.ConfigDir, "types", "agent.lua")
	err := writeNew(rc, starter)
	switch {
	case errors.Is(err, fs.ErrExist):
		h.User.Print("~/.agentrc.lua is already there, and stays as it is.")
	case err != nil:
		return err
	default:
		h.User.Print("Wrote ~/.agentrc.lua, with examples to switch on.")
	}
	if err := os.MkdirAll(filepath.Dir(stubs), 0o700); err != nil {
		return err
	}
	if err := safewrite.File(stubs, []byte(reference.Stubs())); err != nil {
		return err
	}
	advice := fmt.Sprintf(luarcAdvice, text.JSON(filepath.Dir(stubs)))
	h.User.Print("Wrote the type stubs to " + h.Dirs.Show(stubs) + ".\n\n" + advice)
	return nil
}

// writeNew replaces nothing, not even a link that leads nowhere.
// The file is private, since an rc may come to hold keys.
func writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
