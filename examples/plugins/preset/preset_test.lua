test("the key goes round the presets", function()
  expect.equal(terminal.status "preset", nil)
  for _, name in ipairs { "explore", "build", "explore" } do
    terminal.press "ctrl-p"
    expect.equal(terminal.status "preset", "preset: " .. name)
  end
  expect.equal(stub.effects(), { "run /effort high", "run /effort default", "run /effort high" })
end)

test("a preset limits the tools until the next is taken", function()
  turn "/preset explore"
  expect.allowed("grep", { pattern = "total" })
  expect.denied("make", { reason = "the preset explore allows only" })
  turn "/preset build"
  expect.asks "make"
end)

test("the model is told once, and only of the preset that was meant", function()
  terminal.press "ctrl-p"
  terminal.press "ctrl-p"
  turn("first", { { text = "Done." } })
  local sent = turn("second", { { text = "Done." } }).requests[1].text
  expect.contains(sent, "run the tests")
  expect.equal(select(2, sent:gsub("The preset", "")), 1)
end)

test("an unknown name lists the known ones", function()
  expect.contains(tostring(select(2, pcall(turn, "/preset fast"))), "choose from explore, build")
end)
