-- Asks before commands that are easy to regret, even in auto mode and even if a rule allows them.
-- It looks at the parsed line, so it finds a command in a chain, behind xargs, or with its options in any order.

---@param command agent.Command
---@param expression string
---@return boolean
local function has(command, expression)
  for _, arg in ipairs(command.args) do
    if re.match(arg, expression) then return true end
  end
  return false
end

---@param command agent.Command
---@return string? why
local function risk(command)
  local name = command.name
  if name == "sudo" or name == "doas" then return "it runs as another user" end
  if name == "rm" and has(command, [[^(-[a-zA-Z]*[rR]|--r)]]) then return "it removes whole folders" end
  if name == "chmod" and has(command, [[^[0-7]?[0-7]{2}[2367]$|(^|,)[ug]*[oa][ugoa]*[+=][rxXst]*w]]) then
    return "it lets everyone write"
  end
end

on("before_tool_use", function(_, _, call)
  if call.unclear then return confirm(call.unclear) end
  for _, command in ipairs(call.commands) do
    local why = risk(command)
    if why then return confirm(command.name .. ": " .. why) end
  end
end, { tools = { "execute_command" } })
