-- Compacts a long conversation while you are away, just before the provider's cache expires and makes that costly.
--
--   plugin "idle-compact" { minutes = 4, share = 0.5 }   -- after so long, if so much of the window is in use

local options = ...
local seconds, share = (options.minutes or 4) * 60, options.share or 0.5

---@type agent.Job?
local timer

local function cancel()
  if timer then timer:cancel() end
end

-- A turn that a background task begins has no message of yours.
on("user_prompt_submit", cancel)
on("after_response", cancel)

on("turn_end", function()
  cancel()
  if agent.session.context < share then return end
  timer = agent.spawn(function() assert(agent.command "/compact") end, { after = seconds })
end)
