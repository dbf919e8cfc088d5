-- /style NAME sets how the model answers in this project. It is a note, so the provider's cache holds.
--
--   plugin "style" { pirate = "Talk like a pirate." }   -- more styles, by name

local options = ...

---@type table<string, string>
local styles = {
  default = "Answer as your instructions say, and in no style that was set before.",
  terse = "Answer in as few words as will do. Give no summary of what you did.",
  explain = "Before and after each change, say briefly why it is made this way, and what else you weighed.",
  learn = "Teach. Leave the few lines that hold the real decision to the user, marked TODO(you), and review them.",
}
for name, text in pairs(options) do styles[name] = text end

skill "style" {
  description = "Show or set how the model answers",
  run = function(ctx)
    if styles[ctx.args] then
      agent.store.set("style", ctx.args)
      return "The style is " .. ctx.args .. "."
    end
    local names = {}
    for name in pairs(styles) do table.insert(names, name) end
    table.sort(names)
    local choices = "there are " .. table.concat(names, ", ")
    if ctx.args ~= "" then return nil, "no style is named " .. ctx.args .. "; " .. choices end
    return "The style is " .. agent.store.get("style", "default") .. "; " .. choices .. "."
  end,
}

-- The session keeps what the model has been told, so a new one is told again and a resumed one is not.
on("user_prompt_submit", function()
  local wanted = agent.store.get("style", "default")
  if wanted == agent.session.get("style", "default") or not styles[wanted] then return end
  agent.note("The user has set a style for your answers. " .. styles[wanted], { pin = "style" })
  agent.session.set("style", wanted)
end)
