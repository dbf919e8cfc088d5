-- For a task's container, which is thrown away, and where nobody can be asked. Never load it on your own machine.

-- Tasks install packages, write to /etc and delete things, all of which "auto" would ask about.
on("permission_request", function() return approve() end)

-- The task's time limit ends a run that goes nowhere.
set { max_steps = 1000 }

system_prompt [[
You work alone in a disposable container, and may change anything in it. Nobody will answer a question.
What you start ends when you finish. Start a server that must outlast you with:
setsid nohup COMMAND >LOG 2>&1 </dev/null &]]
