local function arrives(content)
  rawset(fs, "read", function() return content end)
  return turn(function() stub.wait(1) end, { { text = "On it." } }).prompt
end

test("a whole line is sent, and its file is taken away", function()
  turn "/trigger"
  expect.equal(arrives "Run the te", nil)
  expect.equal(arrives "Run the tests\n", "Run the tests\n")
  expect.contains(stub.effects()[1], "/elsewhere/inbox")
end, { options = { file = "/elsewhere/inbox" } })

test("nothing is watched before /trigger, or after /trigger off", function()
  expect.equal(arrives "Run the tests\n", nil)
  turn "/trigger"
  turn "/trigger off"
  expect.equal(arrives "Run the tests\n", nil)
end)
