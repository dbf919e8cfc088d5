-- Reads the part of Starlark that rules are written in: calls, assignments, strings and lists. It runs nothing.

---@class starlark.Token
---@field kind "name"|"string"|"mark"|"end"
---@field text string
---@field line integer
---@field first boolean It starts at the left margin.

---@class starlark.Statement
---@field line integer
---@field name? string The function that it calls.
---@field args? table Its arguments, by position and by name.
---@field problem? string Why it was not understood.

local escapes = { n = "\n", t = "\t", r = "\r", ["\n"] = "" }
local spaces = { [" "] = true, ["\t"] = true, ["\r"] = true, ["\f"] = true, ["\v"] = true }
local plain_text = "^[^'\"\\\n]*()"

---@param text string
---@param at integer The place of the opening quote.
---@param raw boolean
---@return string? value Nil if it is never closed.
---@return integer after
local function read_string(text, at, raw)
  local quote = text:match('^"""', at) or text:match("^'''", at) or text:sub(at, at)
  local stop = text:match(plain_text, at + #quote)
  while text:sub(stop, stop + #quote - 1) ~= quote do
    local char = text:sub(stop, stop)
    if char == "" or char == "\n" and #quote == 1 then return nil, stop end
    stop = text:match(plain_text, stop + (char == "\\" and 2 or 1))
  end
  local value = text:sub(at + #quote, stop - 1)
  if not raw then value = value:gsub("\\(.)", function(char) return escapes[char] or char:match("['\"\\]") end) end
  return value, stop + #quote
end

---@param text string
---@return starlark.Token[]
local function scan(text)
  local tokens, at, line, line_start = {}, 1, 1, 1
  while at <= #text do
    local word, char, after = text:match("^([%w_]*)(.?)()", at)
    local token = { line = line, first = at == line_start }
    if (word == "" or word == "r") and (char == '"' or char == "'") then
      token.text, after = read_string(text, at + #word, word == "r")
      token.kind, token.text = token.text and "string" or "mark", token.text or "an open quote"
      line = line + select(2, text:sub(at, after - 1):gsub("\n", ""))
    elseif word ~= "" then
      token.kind, token.text, after = "name", word, at + #word
    elseif char == "\n" then
      line, line_start = line + 1, after
    elseif char == "#" then
      after = text:match("^[^\n]*()", at)
    elseif not spaces[char] then
      token.kind, token.text = "mark", char
    end
    if token.kind then tokens[#tokens + 1] = token end
    at = after
  end
  tokens[#tokens + 1] = { kind = "end", text = "the end", line = line, first = true }
  return tokens
end

local Parser = {}
Parser.__index = Parser

---@param mark string
---@param ahead? integer
function Parser:sees(mark, ahead)
  local token = self.tokens[self.at + (ahead or 0)]
  return token ~= nil and token.kind == "mark" and token.text == mark
end

---@param mark string
function Parser:takes(mark)
  local seen = self:sees(mark)
  if seen then self.at = self.at + 1 end
  return seen
end

function Parser:fail() error(("%q is more than this importer understands"):format(self.tokens[self.at].text), 0) end

---Reads the items of a list or a call, up to the closing mark.
---@param closing string
function Parser:items(closing)
  local items = {}
  while not self:takes(closing) do
    local key = #items + 1
    if self:sees("=", 1) then
      key, self.at = self.tokens[self.at].text, self.at + 2
    end
    items[key] = self:sum()
    if not self:takes(",") and not self:sees(closing) then self:fail() end
  end
  return items
end

function Parser:operand()
  if self:takes("[") then return self:items("]") end
  local token = self.tokens[self.at]
  local value = token.kind == "string" and token.text or token.kind == "name" and self.variables[token.text]
  if not value then self:fail() end
  self.at = self.at + 1
  return value
end

local max_length = 10000

function Parser:sum()
  local value = self:operand()
  while self:takes("+") do
    local more = self:operand()
    if type(more) ~= type(value) or #value + #more > max_length then self:fail() end
    if type(value) == "string" then
      value = value .. more
    else
      value = { unpack(value) }
      for _, item in ipairs(more) do value[#value + 1] = item end
    end
  end
  return value
end

---@return starlark.Statement? call Nil for an assignment.
function Parser:statement()
  local token = self.tokens[self.at]
  local assigns = self:sees("=", 1)
  if token.kind ~= "name" or not (assigns or self:sees("(", 1)) then self:fail() end
  self.at = self.at + 2
  local value = assigns and self:sum() or self:items(")")
  if self.tokens[self.at].line == self.tokens[self.at - 1].line and self.tokens[self.at].kind ~= "end" then
    self:fail()
  end
  if not assigns then return { line = token.line, name = token.text, args = value } end
  self.variables[token.text] = value
end

---@param text string
---@return starlark.Statement[]
return function(text)
  local parser = setmetatable({ tokens = scan(text), at = 1, variables = {} }, Parser)
  local tokens, statements = parser.tokens, {}
  while tokens[parser.at].kind ~= "end" do
    local start = parser.at
    local ok, statement = pcall(parser.statement, parser)
    if not ok then
      statement = { line = tokens[start].line, problem = statement }
      parser.variables[tokens[start].text] = nil
      parser.at = start
      repeat
        parser.at = parser.at + 1
      until tokens[parser.at].first and (tokens[parser.at].kind == "name" or tokens[parser.at].kind == "end")
    end
    statements[#statements + 1] = statement
  end
  return statements
end
