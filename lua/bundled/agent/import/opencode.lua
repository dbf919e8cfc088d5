-- Translates the permission rules of opencode.json. There the last rule that matches wins, and here the strictest.
local rules = require "agent.import.rules"

---@class opencode.Rule
---@field permission string
---@field pattern string
---@field action string
---@field rule import.Rule
---@field head? string What stands before the pattern's wildcards.
---@field tail? string What stands after them, backwards.

local strictness = { allow = 1, ask = 2, deny = 3 }

---@param expression string Made from a pattern, whose `?` is any one character.
---@return string
local function with_marks(expression) return (expression:gsub("\\%?", ".")) end

---@param pattern string
---@return import.Target
local function command(pattern)
  local target = rules.command(pattern)
  target.expression, target.loose = with_marks(target.expression), target.loose or pattern:find("?", 1, true) ~= nil
  return target
end

---@param on "read"|"write"|"outside"
---@return fun(pattern: string, file: import.File): import.Target
local function path(on)
  return function(pattern, file)
    local base, rest = file.workspace, pattern:gsub("^%./", "")
    local in_home = pattern:match("^~(.*)") or pattern:match("^%$HOME(.*)")
    if in_home then
      base, rest = file.home, in_home:gsub("^/", "")
    elseif pattern:find("^/") or on == "outside" then
      base, rest = "", pattern:gsub("^/", "")
    end
    local expression = with_marks(rules.wildcard(rest)):gsub("^%.%*%.%*/", "(.*/)?")
    local start = rest:find("^%*") and base == file.workspace and "" or rules.literal(base)
    -- The pattern has the rule's plain cases, for searches and the sandbox. There a star also crosses folders.
    local glob = rest:gsub("[%[%]{}]", "\\%0"):gsub("/%*+$", ""):gsub("^%*([^*])", "**/*%1")
    return {
      on = on, base = base .. "/", patterns = rest:find("[^*]") and { glob } or nil,
      expression = start .. "/" .. expression, loose = true, tools_only = on ~= "outside",
    }
  end
end

---@param name string
---@param argument? string What opencode matches the pattern against.
---@return fun(pattern: string): import.Target
local function tool(name, argument)
  return function(pattern)
    if pattern == "*" or not argument then return rules.tool(name) end
    return rules.argument(name, argument, with_marks(rules.wildcard(pattern)))
  end
end

local permissions = {
  { "bash", command }, { "read", path("read") }, { "edit", path("write") }, { "external_directory", path("outside") },
  { "glob", tool("list_files", "pattern") }, { "grep", tool("grep", "pattern") }, { "task", tool("task", "agent") },
  { "skill", tool("activate_skill", "name") }, { "webfetch", tool("web_fetch", "url") }, { "lsp", tool("lsp_*") },
  { "websearch", tool("web_search", "query") }, { "question", tool("ask_user") },
}

---@param a string
---@param b string
local function agree(a, b) return a:sub(1, #b) == b or b:sub(1, #a) == a end

---Tells whether some text might match both, by what stands before and after their wildcards.
---@param a opencode.Rule
---@param b opencode.Rule
local function may_overlap(a, b) return agree(a.head, b.head) and agree(a.tail, b.tail) end

---Gives each rule of one permission its target, less what later and laxer rules take back.
---@param list opencode.Rule[]
---@param make fun(pattern: string, file: import.File): import.Target
---@param file import.File
local function add_targets(list, make, file)
  for _, item in ipairs(list) do
    item.head, item.tail = item.pattern:match("^[^*?]*"):gsub(" $", ""), item.pattern:reverse():match("^[^*?]*")
  end
  for i, item in ipairs(list) do
    local exceptions, replaced = {}, false
    for j = i + 1, #list do
      local later = list[j]
      replaced = replaced or later.pattern == "*" or later.pattern == item.pattern
      if strictness[later.action] < strictness[item.action] and may_overlap(item, later) then
        exceptions[#exceptions + 1] = make(later.pattern, file).expression
      end
    end
    local target = make(item.pattern, file)
    if #exceptions > 0 and not replaced then
      -- "**" says the same as "*", but of the tool's argument, as the exceptions do.
      if item.pattern == "*" and target.on == "tool" then target = make("**", file) end
      target.unless, target.patterns = table.concat(exceptions, "|"), nil
    end
    item.rule.idle = "a later rule takes its place"
    if not replaced then
      item.rule.targets = item.rule.targets or {}
      table.insert(item.rule.targets, target)
    end
  end
end

local legacy_names = { write = "edit", patch = "edit", multiedit = "edit", list = "glob" }

---@param entry import.Entry
---@return opencode.Rule? item Nil for a setting that is no rule of the main agent.
---@return integer rank Those of a higher rank come later.
local function read(entry)
  local keys, rank = entry.path, 1
  if keys[1] == "agent" and keys[2] == "build" then keys, rank = { unpack(keys, 3) }, 3 end
  local item = { permission = keys[2] or "*", pattern = keys[3] or "*", action = entry.value }
  if keys[1] == "tools" and type(entry.value) == "boolean" then
    item.permission, item.action = legacy_names[item.permission] or item.permission, entry.value and "allow" or "deny"
    return item, rank
  end
  return keys[1] == "permission" and item or nil, rank + 1
end

---An MCP server's tools are SERVER_TOOL there, and mcp_SERVER__TOOL here.
---@param name string
---@return import.Target
local function mcp_tool(name)
  return { on = "tool", expression = "mcp_" .. rules.wildcard(name):gsub("_", "__?") }
end

---@param file import.File
---@return import.Rule[]
return function(file)
  local found, ranks, passed = {}, { {}, {}, {}, {} }, { ["$schema"] = true }
  for _, entry in ipairs(file.entries) do
    local item, rank = read(entry)
    local rule = { verdict = "deny", written = table.concat(entry.path, " "), line = entry.line }
    local top = entry.path[1] or "$schema"
    if item and strictness[item.action] then
      rule.verdict, item.rule = item.action, rule
      table.insert(ranks[rank], item)
    elseif item then
      rule.problem = "its action is none of allow, ask and deny"
    elseif passed[top] then
      rule = nil
    else
      passed[top], rule.written, rule.idle = true, top, "only the main agent's rules are read"
    end
    found[#found + 1] = rule
  end

  local items = {}
  for _, rank in ipairs(ranks) do
    for _, item in ipairs(rank) do items[#items + 1] = item end
  end
  for _, permission in ipairs(permissions) do
    local list = {}
    for _, item in ipairs(items) do
      if re.match(permission[1], "^" .. rules.wildcard(item.permission) .. "$") then list[#list + 1] = item end
    end
    add_targets(list, permission[2], file)
  end
  local of_servers = {}
  for _, item in ipairs(items) do
    local unknown = not item.rule.idle and item.permission ~= "doom_loop"
    if item.permission == "*" or unknown and item.permission:find("[_*]") then
      of_servers[#of_servers + 1] = { pattern = item.permission, action = item.action, rule = item.rule }
    end
  end
  add_targets(of_servers, mcp_tool, file)
  for _, item in ipairs(items) do
    item.rule.idle = not item.rule.targets and (item.rule.idle or "this agent has no such tool") or nil
  end
  return found
end
