-- What the importers share: the shape of their result, and the making of patterns.

---@class import.Entry A string, number or boolean of a JSON file.
---@field path string[] The keys that lead to it. A list adds none.
---@field value string|number|boolean
---@field line integer

---@class import.File
---@field text? string The content, unless it is JSON.
---@field entries? import.Entry[] The content if it is JSON, in the file's order.
---@field folder string The folder that holds the file.
---@field project? string The folder that it configures. The user's own file has none.
---@field workspace string
---@field home string
---@field tools table<string, string> This agent's tools, by the names that other agents give them.

---@class import.Target What a rule is about. It says so by patterns, by an expression, or by both.
---@field on "command"|"read"|"write"|"outside"|"tool"|"host"|"argument"
---@field patterns? string[] As the verb for such rules takes them.
---@field base? string The folder at which the patterns of paths start.
---@field expression? string RE2 for the command, absolute path, name or value. It serves where no verb does.
---@field loose? boolean The expression catches more than the patterns, so both apply.
---@field tools_only? boolean The expression is for the file tools, and not for the paths that commands name.
---@field unless? string RE2 for the exceptions.
---@field tool? string The only tool that the expression is for.
---@field argument? string

---@class import.Rule
---@field verdict "deny"|"ask"|"allow"
---@field written string The rule as its file has it.
---@field line integer
---@field reason? string
---@field targets? import.Target[]
---@field idle? string Why it has no effect here, and needs none.
---@field problem? string Why it cannot be translated.

local M = {}

---@param text string
---@return string expression RE2 for exactly that text.
function M.literal(text) return (text:gsub("[%^%$%(%)%.%[%]%*%+%?{}|\\]", "\\%0")) end

---@param text string In which `*` is any text.
---@return string expression
function M.wildcard(text) return (M.literal(text):gsub("\\%*", ".*")) end

---A final ` *` also matches no argument at all.
---@param text string
---@return string expression
function M.command_expression(text)
  local stem = text:match("^(.*) %*$")
  return stem and M.wildcard(stem) .. "( .*)?" or M.wildcard(text)
end

---Escapes what would be a wildcard or a comment here, where it is outside quotes.
---@param text string
---@return string
local function only_stars(text)
  local quote, escaped
  return (text:gsub(".", function(char)
    if escaped then
      escaped = false
    elseif char == "\\" and quote ~= "'" then
      escaped = true
    elseif quote then
      quote = char ~= quote and quote or nil
    elseif char == "'" or char == '"' then
      quote = char
    elseif char:find("[?%[%]{}#]") then
      return "\\" .. char
    end
  end))
end

---@param text string A command in which `*` is any text, spaces included.
---@return import.Target
function M.command(text)
  local patterns = { only_stars(text) }
  if text:find("%S%*$") then patterns[2] = patterns[1] .. " *" end
  -- Here a star stays within its word, and within quotes it is text.
  local loose = text:find("%*%S") or text:find("%S%*.") or text:find("['\"].*%*.*['\"]")
  return { on = "command", patterns = patterns, expression = M.command_expression(text), loose = loose ~= nil }
end

---@param name string A tool's name here, in which `*` is any text.
---@return import.Target
function M.tool(name) return { on = "tool", patterns = { name }, expression = M.wildcard(name) } end

---@param tool string
---@param argument string
---@param expression string
---@return import.Target
function M.argument(tool, argument, expression)
  return { on = "argument", tool = tool, argument = argument, expression = expression }
end

---@param host string In which `*` is any text.
---@return import.Target
function M.host(host)
  host = host:lower():gsub("%.$", "")
  return { on = "host", patterns = { host }, expression = M.wildcard(host) }
end

return M
