-- /handoff TASK starts a new session with a brief of what this one has learnt, cut to that task.

local REQUEST = [[
Write a brief for a colleague who has seen none of this conversation, and is to do the task below.
Give the decisions made, the files that matter, what was tried and what is still open.
Leave out what the task does not need. Answer with the brief alone.
The task: ]]

skill "handoff" {
  description = "Go on with a task in a new session, with a brief from this one",
  run = function(ctx)
    if ctx.args == "" then return nil, "give the next task, as in /handoff now add the tests" end
    local brief, why = agent.aside(REQUEST .. ctx.args)
    if why or brief == "" then return nil, why or "the model's brief was empty" end
    local queued, refusal = agent.command "/new"
    if not queued then return nil, refusal end
    return prompt("A brief from an earlier session:\n\n" .. brief .. "\n\nYour task: " .. ctx.args)
  end,
}
