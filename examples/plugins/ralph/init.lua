-- /ralph TASK sends the same task again after each turn, until the model says that it is done. Esc ends it.
--
--   plugin "ralph" { rounds = 20 }   -- at most 50

local options = ...
local rounds = options.rounds or 20

local SIGNAL = "ALL DONE"
local RULE = "You will get this task again until you end an answer with a line that reads " .. SIGNAL .. ". "
  .. "Look at what earlier rounds left, and improve it. Write that line only when it is true."

---@type { message: string, round: integer }?
local loop

skill "ralph" {
  description = "Repeat a task until the model says that it is done",
  run = function(ctx)
    if ctx.args == "" then return nil, "give a task, as in /ralph make the tests pass" end
    loop = { message = ctx.args .. "\n\n" .. RULE, round = 1 }
    return prompt(loop.message)
  end,
}

on("turn_end", function(turn)
  if not loop then return end
  local ending
  if turn.stop ~= "done" then
    ending = "the turn did not finish"
  elseif re.match(turn.answer, [[(?:^|\n)\W*]] .. SIGNAL .. [[\W*$]]) then
    ending = "the model says that it is done"
  elseif loop.round >= rounds then
    ending = "no round is left"
  else
    loop.round = loop.round + 1
    return agent.send(loop.message)
  end
  agent.ui.notify(("Ralph ends in round %d: %s."):format(loop.round, ending))
  loop = nil
end)
