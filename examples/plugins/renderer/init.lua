-- Draws reads, commands and edits in its own way. Ctrl-O still opens each call in full.
--
--   plugin "renderer" { lines = 10 }   -- of a command's output, or of a diff
local options = ...
local LINES = options.lines or 3
local BOLD, FAINT, RED, GREEN = 1, 2, 31, 32

---@param look integer
---@param text string
---@return string
local function paint(look, text) return ("\27[%dm%s\27[0m"):format(look, text) end

---@param text string
---@return string[]
local function lines_of(text)
  local lines = {}
  for line in text:gmatch "[^\r\n]+" do lines[#lines + 1] = line end
  return lines
end

on("show_call", function(_, args, result, call)
  if not call.ok then return end -- the usual line says why
  return ("%s %s %s"):format(paint(BOLD, "read"), args.path, paint(FAINT, ("%.1f kB"):format(#result / 1000)))
end, { tools = { "read_file" } })

on("show_call", function(_, _, result, call)
  local output = lines_of(result)
  local rows = { paint(FAINT, ("%.1fs "):format(call.seconds)) .. paint(BOLD, (call.subject:gsub("\n", "↵"))) }
  for i = math.max(#output - LINES + 1, 1), #output do
    rows[#rows + 1] = paint(call.ok and FAINT or RED, output[i])
  end
  return table.concat(rows, "\n")
end, { tools = { "execute_command" } })

on("show_call", function(name, _, _, call)
  if not call.ok then return end
  local rows, in_hunk = { paint(BOLD, (name:gsub("_file", ""))) .. " " .. call.subject }, false
  local changed = 0
  for _, line in ipairs(lines_of(call.diff or "")) do
    local look = in_hunk and ({ ["+"] = GREEN, ["-"] = RED })[line:sub(1, 1)]
    in_hunk = in_hunk or line:sub(1, 2) == "@@"
    changed = changed + (look and 1 or 0)
    if look and changed <= LINES then rows[#rows + 1] = paint(look, line) end
  end
  if changed > LINES then rows[#rows + 1] = paint(FAINT, ("and %d more"):format(changed - LINES)) end
  return table.concat(rows, "\n")
end, { tools = { "edit_file", "write_file" } })
