local answer = { { text = "I see." } }

test("the output takes the command's place", function()
  stub.tool("execute_command", "main\n")
  local t = turn("I am on !{git branch --show-current} now", answer)
  expect.equal(t.prompt, "I am on `git branch --show-current`:\n```\nmain\n```\n now")
end)

test("a command passes the gate", function()
  local t = turn("look at !{make ${TARGET}}", answer)
  expect.equal({ t.calls[1].args.command, t.calls[1].verdict, t.calls[1].ran }, { "make ${TARGET}", "ask", false })
end)

test("what a script sends is left alone", function()
  local t = turn(function() agent.send "see !{ls}" end, answer)
  expect.equal({ t.prompt, t.calls }, { "see !{ls}", {} })
end)
