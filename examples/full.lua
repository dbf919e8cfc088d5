-- A whole configuration. Copy it to ~/.agentrc.lua, then run `agent check`.

use { provider = "anthropic", api_key = env.ANTHROPIC_API_KEY, model = "claude-opus-5-6" }

system_prompt [[
You are a helpful coding assistant.
When modifying files, always explain what you're changing and why.
]]

plan_mode(false)

-- Once allow_tool is used, only the listed built-in tools exist.
allow_tool "read_file"
allow_tool "write_file"
allow_tool "edit_file"
allow_tool "list_files"
allow_tool "grep"
allow_tool "execute_command" {
  allow_commands = {
    "ls *",
    "cat *",
    "git *",
    "bundle exec *",
    "ruby *",
  },
}
allow_tool "task"

mcp_server "filesystem" {
  command = "npx",
  args = { "-y", "@modelcontextprotocol/server-filesystem", cwd() },
}
