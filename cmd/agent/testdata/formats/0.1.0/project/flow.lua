print(agent.ask "the first question")
sh "echo once >>../ran"
local report = agent.run("work apart", { worktree = true })
assert(env.GO_ON, "stopped")
print(fs.read(report.dir .. "/apart.txt"))
