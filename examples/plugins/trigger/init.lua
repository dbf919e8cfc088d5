-- /trigger lets other programs send messages to this session, until it ends: echo "Run the tests" >> ~/.agent-trigger
-- What the file holds counts as your word, so keep it outside the workspace, where the model could write it.
--
--   plugin "trigger" { file = "/home/me/inbox" }

local options = ...
local file = options.file or env.HOME .. "/.agent-trigger"

---@type agent.Job?
local watcher

local function deliver()
  local found, content = pcall(fs.read, file)
  if not found or content:sub(-1) ~= "\n" then return end -- its writer has not finished
  -- A rename is atomic, so one session gets the message, and what is written next goes to a new file.
  local taken = file .. "." .. agent.session.id
  if not os.rename(file, taken) then return end
  local message = fs.read(taken)
  if message:find "%S" then agent.send(message) end
  os.remove(taken)
end

skill "trigger" {
  description = "Take messages from a file; /trigger off stops that",
  run = function(ctx)
    if watcher then watcher:cancel() end
    if ctx.args == "off" then return "No file is watched." end
    watcher = agent.spawn(deliver, { every = 1 })
    return "Each text that is written to " .. file .. " is now sent as your message."
  end,
}
