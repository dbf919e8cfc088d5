-- Named sets of model, effort, tools and instructions. Ctrl-P takes the next, and /preset NAME takes one.
--
--   plugin "preset" { key = "f2", presets = {
--     { name = "deep", model = "anthropic/claude-opus-5-6", effort = "high" },
--     { name = "review", tools = { "read_file", "grep" }, instructions = "Find faults, and change nothing." },
--   } }
--
-- A preset with no model or effort leaves that as it is.
local options = ...

---@class Preset
---@field name string
---@field model? string
---@field effort? string
---@field tools? string[] Globs of the only tools that the model may call.
---@field instructions? string

---@type Preset[]
local presets = options.presets or {
  {
    name = "explore", effort = "high", tools = { "read_file", "list_files", "grep", "ask_user" },
    instructions = "Read the code and answer. Change nothing.",
  },
  { name = "build", effort = "default", instructions = "Make the change, keep it small, and run the tests." },
}

---@type table<string, integer>, string[]
local places, names = {}, {}
for place, preset in ipairs(presets) do
  assert(preset.name and not places[preset.name], "each preset needs a name of its own")
  places[preset.name], names[place] = place, preset.name
end

---@type Preset?
local active

---@param preset Preset
local function take(preset)
  active = preset
  agent.session.set("preset", preset.name)
  -- During a turn, these two wait for its end.
  if preset.model then assert(agent.command("/model " .. preset.model)) end
  if preset.effort then assert(agent.command("/effort " .. preset.effort)) end
  if not agent.ui.status("preset", "preset: " .. preset.name) then
    agent.ui.notify("Preset: " .. preset.name .. ".")
  end
end

key(options.key or "ctrl-p", function()
  take(presets[(active and places[active.name] or 0) % #presets + 1])
end, { description = "Next preset" })

skill "preset" {
  description = "Take a preset: " .. table.concat(names, ", "),
  run = function(ctx)
    if not places[ctx.args] then return nil, "choose from " .. table.concat(names, ", ") end
    take(presets[places[ctx.args]])
  end,
}

on("session_start", function()
  active = presets[places[agent.session.get("preset", "")]] or active
  if active then
    agent.session.set("preset", active.name)
    agent.ui.status("preset", "preset: " .. active.name)
  end
end)

-- A note, unlike a change to the system prompt, keeps the provider's cache.
on("user_prompt_submit", function()
  if not active or agent.session.get("preset.told") == active.name then return end
  agent.session.set("preset.told", active.name)
  local tools = active.tools and "Use only these tools: " .. table.concat(active.tools, ", ") .. "." or "Use any tool."
  local note = "The preset %s replaces any earlier one. %s %s"
  agent.note(note:format(active.name, tools, active.instructions or ""), { pin = "preset" })
end)

-- The option tools matches the globs, and makes a misspelt name an error.
---@type table<string, boolean>
local fits = {}
for _, preset in ipairs(presets) do
  if preset.tools then
    on("before_tool_use", function(_, _, call)
      if preset == active then fits[call.id] = true end
    end, { tools = preset.tools })
  end
end

on("before_tool_use", function(_, _, call)
  local allowed = fits[call.id] or call.origin == "user"
  fits[call.id] = nil
  if active and active.tools and not allowed then
    return deny(("the preset %s allows only %s"):format(active.name, table.concat(active.tools, ", ")))
  end
end)
