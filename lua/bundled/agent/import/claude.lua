-- Translates the permission rules of Claude Code's settings.json, and a command's allowed-tools.
local rules = require "agent.import.rules"

local path_rules = {
  Read = "read", Edit = "write", Write = "write", MultiEdit = "write", NotebookEdit = "write",
}

---@param class string Such as `[a-z]`. One that is no range, such as `[year-end]`, is text.
---@return string expression
local function class_expression(class)
  local expression = class:gsub("^%[!", "[^")
  return pcall(re.match, "", expression) and expression or rules.literal(class)
end

---@param glob string
---@return string expression
local function path_expression(glob)
  local pieces = { ["**/"] = "(.*/)?", ["**"] = ".*", ["*"] = "[^/]*", ["?"] = "[^/]" }
  local out, at = {}, 1
  while at <= #glob do
    local token = glob:match("^%*%*/?", at) or glob:match("^%[[^%]]+%]", at) or glob:match("^\\?.", at)
    local class = #token > 2 and token:find("^%[") and class_expression(token)
    out[#out + 1] = pieces[token] or class or rules.literal(token:sub(-1))
    at = at + #token
  end
  return table.concat(out)
end

---Paths are patterns as in .gitignore, from one of four folders.
---@param on "read"|"write"
---@param path string
---@param file import.File
---@return import.Target
local function path_target(on, path, file)
  local base, glob = file.project or file.workspace, path:gsub("/%*%*$", ""):gsub("(.)/$", "%1")
  if path:find("^//") then
    base, glob = "/", glob:sub(3)
  elseif path == "~" or path:find("^~/") then
    base, glob = file.home, glob:sub(3)
  elseif path:find("^/") then
    base, glob = file.project or file.folder, glob:sub(2)
  elseif glob == "." or glob:find("^%./") then
    glob = glob:sub(3)
  elseif not glob:find("/") then
    glob = "**/" .. glob
  end
  while glob:find("^%.%./") do
    base, glob = base:gsub("/[^/]*$", ""), glob:sub(4)
  end
  base = base:gsub("/$", "")
  local below = glob == "" and "" or "/" .. path_expression(glob)
  local target = { on = on, base = base .. "/", patterns = { glob } }
  target.expression = rules.literal(base) .. below .. "(/.*)?"
  -- protect only asks about a command that writes, and Claude Code refuses it.
  target.loose = on == "write"
  if glob:find("^%*%*/") and file.workspace:sub(1, #base + 1) == base .. "/" then
    target.base, target.loose = file.workspace, true -- the sandbox can enforce this part
  end
  return target
end

---@param text string
---@return import.Target[]
local function bash(text)
  local parameter, value = text:match("^([%w_]+)%s*:%s*(.*)$")
  if parameter == "run_in_background" then
    return { rules.tool(value == "false" and "execute_command" or "spawn_background") }
  elseif parameter == "dangerouslyDisableSandbox" then
    return { rules.argument("execute_command", "unsandboxed", rules.wildcard(value)) }
  end
  local prefix = text:match("^(.-)%s*:%*$")
  return { rules.command(prefix and prefix .. " *" or text) }
end

---@param name string
---@param file import.File
---@return import.Target[]
local function whole_tool(name, file)
  if name:find("^mcp__") then
    local rest = name:sub(#"mcp__" + 1)
    return { rules.tool("mcp_" .. rest .. ((rest:find("__") or rest:find("%*$")) and "" or "__*")) }
  elseif name == "*" then
    return { rules.tool("*") }
  elseif name == "Bash" then
    return { rules.command("*") }
  elseif name == "Edit" then
    return { { on = "write", expression = ".*", tools_only = true } }
  end
  local targets, seen = {}, {}
  for theirs, ours in pairs(file.tools) do
    local named = theirs == name or name:find("%*") and re.match(theirs, "^" .. rules.wildcard(name) .. "$")
    if named and not seen[ours] then
      seen[ours], targets[#targets + 1] = true, rules.tool(ours)
    end
  end
  return targets
end

---@param name string
---@param specifier string
---@param file import.File
---@return import.Target[]? targets Nil if the specifier is not understood.
local function specified(name, specifier, file)
  local tool = file.tools[name] or name:gsub("^mcp__", "mcp_")
  local parameter, value = specifier:match("^([%w_]+)%s*:%s*(.+)$")
  if name == "Bash" then
    return bash(specifier)
  elseif path_rules[name] then
    return { path_target(path_rules[name], specifier, file) }
  elseif name == "Grep" or name == "Glob" then
    return { { on = "read", tool = tool, expression = path_target("read", specifier, file).expression } }
  elseif name == "WebFetch" and parameter == "domain" then
    return { value == "*" and rules.tool(tool) or rules.host(value) }
  elseif name == "WebFetch" then
    return { rules.argument(tool, "url", rules.wildcard(specifier)) }
  elseif name == "Skill" then
    return { rules.argument(tool, "name", "/?" .. rules.wildcard((specifier:gsub("[ :]%*$", "")))) }
  elseif name == "Agent" or name == "Task" then
    -- The subagent that has no name here does the work of Explore.
    return { rules.argument(tool, "agent", specifier == "Explore" and "(Explore)?" or rules.wildcard(specifier)) }
  elseif parameter then
    return { rules.argument(tool, parameter, rules.wildcard(value)) }
  end
end

---@param verdict "deny"|"ask"|"allow"
---@param entry import.Entry
---@param file import.File
---@return import.Rule
local function translate(verdict, entry, file)
  local rule = { verdict = verdict, written = tostring(entry.value), line = entry.line }
  local written = rule.written:match("^%s*(.-)%s*$")
  local name, specifier = written:match("^([%w_%*%.%-]+)%(%s*(.-)%s*%)$")
  name = name or written:match("^[%w_%*%.%-]+$")
  local whole = name and whole_tool(name, file)
  if not name or type(entry.value) ~= "string" then
    rule.problem = "it is not of the form Tool or Tool(specifier)"
  elseif #whole == 0 then
    rule.idle = "this agent has no such tool"
  elseif verdict == "allow" and name:find("%*") and not name:find("^mcp__[^*]+__") then
    rule.idle = "Claude Code skips it too"
  elseif not specifier or specifier == "" or specifier == "*" then
    rule.targets = whole
  elseif path_rules[name] and specifier:find("^!") then
    rule.idle = "an exception does not lift a rule here"
  else
    rule.targets = specified(name, specifier, file)
    rule.problem = not rule.targets and "this agent cannot match what is in the brackets" or nil
  end
  return rule
end

local sandbox_rules = { ["sandbox.filesystem.denyRead"] = "read", ["sandbox.filesystem.denyWrite"] = "write" }

---The sandbox's paths are plain ones: `/` is the root, and a relative one starts at the project.
---@param on "read"|"write"
---@param path string
---@param file import.File
---@return import.Target[]? targets
---@return string? problem
local function sandbox_path(on, path, file)
  local anchored = path
  if path:find("^/") then
    anchored = "//" .. path:gsub("^/+", "")
  elseif not path:find("^~") then
    anchored = "/" .. path:gsub("^%./", ""):gsub("^%.$", "")
  end
  local target = path_target(on, anchored, file)
  -- There allowRead opens the project again.
  if re.match(file.workspace, "^" .. target.expression .. "$") then return nil, "it would cover the workspace" end
  return { target }
end

local verdicts = { ["permissions.deny"] = "deny", ["permissions.ask"] = "ask", ["permissions.allow"] = "allow" }

-- Settings that forbid something, and what does their work here.
local unenforced = {
  ["permissions.disableAutoMode"] = "--mode auto stays available",
  ["permissions.disableBypassPermissionsMode"] = "--mode auto stays available",
  ["sandbox.network.deniedDomains"] = "commands in the sandbox reach only the hosts that you allow",
}

---@param file import.File
---@return import.Rule[]
return function(file)
  local found, passed = {}, {}
  for _, entry in ipairs(file.entries) do
    local key, top = table.concat(entry.path, "."), entry.path[1]
    local rule = { verdict = "deny", written = key .. ": " .. tostring(entry.value), line = entry.line }
    local setting = top == "permissions" and key or top
    if verdicts[key] then
      rule = translate(verdicts[key], entry, file)
    elseif sandbox_rules[key] then
      rule.targets, rule.problem = sandbox_path(sandbox_rules[key], tostring(entry.value), file)
    elseif key == "disabledMcpjsonServers" or key == "deniedMcpServers.serverName" then
      rule.targets = { rules.tool("mcp_" .. tostring(entry.value) .. "__*") }
    elseif unenforced[key] or key:find("^permissions%.deny") or key:find("^permissions%.ask%.") then
      rule.problem = unenforced[key] or "a rule must be a string in the list deny or ask"
    elseif not top or passed[setting] or top == "hooks" or top == "disableAllHooks" or top == "$schema" then
      rule = nil
    else
      passed[setting] = true
      rule.written, rule.idle = setting, "only rules and hooks are read"
    end
    found[#found + 1] = rule
  end
  return found
end
