local always = { options = { share = 0 } }

test("it compacts once, after four idle minutes", function()
  turn("hello", { { text = "Hi." } })
  stub.wait(239)
  expect.equal(stub.effects(), {})
  stub.wait(3600)
  expect.equal(stub.effects(), { "run /compact" })
end, always)

test("a message starts the wait anew", function()
  turn("hello", { { text = "Hi." } })
  stub.wait(200)
  turn("more", { { text = "Yes." } })
  stub.wait(200)
  expect.equal(stub.effects(), {})
end, always)

test("a short conversation is left alone", function()
  turn("hello", { { text = "Hi." } })
  stub.wait(3600)
  expect.equal(stub.effects(), {})
end)
