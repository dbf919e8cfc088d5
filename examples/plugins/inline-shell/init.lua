-- Puts a command's output in the place of each !{COMMAND} in your message: "Why does !{go vet ./...} say that?"
-- A message may hold pasted or piped text, so each command passes your rules, and may ask, as the model's would.

on("user_prompt_submit", function(text, about)
  if about.origin ~= "user" then return end
  local expanded = text:gsub("!(%b{})", function(braced)
    local command = braced:sub(2, -2)
    local output, failure = agent.call("execute_command", { command = command })
    return ("`%s`:\n```\n%s\n```\n"):format(command, ((output or failure):gsub("\n$", "")))
  end)
  if expanded ~= text then return rewrite(expanded) end
end, { timeout = 600 })
