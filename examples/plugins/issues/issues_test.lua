local OPEN = {
  { number = 120, title = "The total is off by a cent" },
  { number = 12, title = "Coupons (100%) crash the cart" },
}

test("a number or part of a title finds an issue", function()
  stub.sh("gh issue list *", OPEN)
  expect.equal(terminal.complete "fix #CENT", { { text = "#120", description = "The total is off by a cent" } })
  expect.equal(terminal.complete("#(100%")[1].text, "#12")
  expect.equal(terminal.complete "#7", {})
end)

test("the whole number comes first", function()
  stub.sh("gh issue list *", OPEN)
  local offers = assert(terminal.complete "#12")
  expect.equal({ offers[1].text, offers[2].text }, { "#12", "#120" })
end)

test("gh runs once for a word", function()
  stub.sh("gh issue list *", OPEN)
  for _, typed in ipairs { "#", "#1", "#12" } do terminal.complete(typed) end
  expect.equal(#stub.effects(), 1)
end)

test("the menu says why gh failed", function()
  stub.sh("gh issue list *", nil, "no git remotes found\nmore")
  expect.equal({ terminal.complete "#" }, { nil, "no git remotes found" })
end)
