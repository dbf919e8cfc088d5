-- Translates Codex's .rules files.
local rules = require "agent.import.rules"
local statements = require "agent.import.starlark"

local verdicts = { forbidden = "deny", deny = "deny", prompt = "ask", allow = "allow" }
local max_prefixes = 1000

---@param word string
---@return string
local function quoted(word) return word:find("^[%w_./:=@+,-]+$") and word or "'" .. word:gsub("'", [['\'']]) .. "'" end

---@param pattern (string|string[])[] The first words of a command. A list gives alternatives.
---@return import.Target
---@return string written
local function prefix(pattern)
  assert(type(pattern) == "table" and #pattern > 0, "its pattern is not a list of words")
  local prefixes, expressions, shown = { "" }, {}, {}
  for i, item in ipairs(pattern) do
    local words, longer, literals = type(item) == "table" and item or { item }, {}, {}
    assert(#words > 0 and #words * #prefixes <= max_prefixes, "its pattern has no alternative, or too many")
    for j, word in ipairs(words) do
      assert(type(word) == "string", "its pattern is not a list of words")
      literals[j] = rules.literal(word)
      for _, start in ipairs(prefixes) do longer[#longer + 1] = start .. quoted(word) .. " " end
    end
    prefixes, expressions[i], shown[i] = longer, "(" .. table.concat(literals, "|") .. ")", table.concat(words, "|")
  end
  for i, start in ipairs(prefixes) do prefixes[i] = start .. "*" end
  local expression = table.concat(expressions, " ") .. "( .*)?"
  return { on = "command", patterns = prefixes, expression = expression }, table.concat(shown, " ")
end

---@param statement starlark.Statement
---@param rule import.Rule
local function translate(statement, rule)
  local args = assert(statement.args, statement.problem)
  local is_prefix = statement.name == "prefix_rule"
  if statement.name == "host_executable" then
    rule.idle = "a rule that forbids matches a program at any path"
    return
  end
  assert(is_prefix or statement.name == "network_rule", "this importer does not know that function")
  local decision = args.decision or args[is_prefix and 2 or 3] or "allow"
  rule.verdict = assert(verdicts[decision], "its decision is none of allow, prompt and forbidden")
  rule.reason = type(args.justification) == "string" and args.justification or nil
  local target
  if is_prefix then
    target, rule.written = prefix(args.pattern or args[1])
  else
    assert(type(args.host or args[1]) == "string", "it has no host")
    target, rule.written = rules.host(args.host or args[1]), args.host or args[1]
  end
  rule.targets = { target }
end

---@param file import.File
---@return import.Rule[]
return function(file)
  local found = {}
  for i, statement in ipairs(statements(file.text)) do
    -- What is not understood may well forbid something.
    found[i] = { verdict = "deny", written = statement.name or "a statement", line = statement.line }
    local ok, problem = pcall(translate, statement, found[i])
    if not ok then found[i].problem = problem:gsub("^%S+:%d+: ", "") end
  end
  return found
end
