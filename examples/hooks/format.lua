-- Formats each file that the model edits, and tells the model if it does not parse.

local formatters = {
  c = { "clang-format", "-i" },
  go = { "gofmt", "-w" },
  py = { "ruff", "format" },
}
local edits = { write_file = true, edit_file = true } -- a patch or a rename comes as edit_file too

on("after_tool_use", function(name, _, result, call)
  if not (edits[name] and call.ok) then return end
  for _, path in ipairs(call.paths) do
    local formatter = formatters[path:match "%.(%w+)$"]
    if formatter and fs.exists(path) then
      local command = { unpack(formatter) }
      table.insert(command, path)
      local run = sh.try(command)
      if run.code == 127 then
        agent.ui.notify(formatter[1] .. " is not installed")
      elseif not run.ok then
        result = result .. "\n" .. formatter[1] .. " failed:\n" .. run.stderr
        rewrite(result)
      end
    end
  end
end)
