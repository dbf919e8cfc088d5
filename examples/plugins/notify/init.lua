-- Shows a desktop notification when the agent waits for you, by notify-send or, on macOS, osascript.

-- The text is the model's, so it is an argument of the script and no part of it.
local APPLESCRIPT = 'on run argv\ndisplay notification (item 1 of argv) with title "agent"\nend run'

on("needs_input", function(wait)
  local start = re.match(wait.text, [[^\s*(.{0,100})]])
  local text = (wait.reason == "question" and "Asks: " or "Done: ") .. start
  local sent = sh.try { "notify-send", "--app-name=agent", text }
  if sent.code == 127 then sent = sh.try { "osascript", "-e", APPLESCRIPT, text } end
  assert(sent.ok, "no notification could be shown: " .. sent.stderr)
end, { timeout = 5 })
