local answer = { { text = "Yes." } }

local function notesIn(t) return select(2, t.requests[1].text:gsub("has set a style", "")) end

test("the model is told once of each change", function()
  expect.equal(notesIn(turn("one", answer)), 0)
  turn "/style terse"
  expect.contains(turn("two", answer).requests[1].text, "as few words")
  expect.equal(notesIn(turn("three", answer)), 1)
  turn "/style default"
  expect.equal(notesIn(turn("four", answer)), 2)
end)

test("options add styles", function()
  expect.contains(turn("/style").printed, "learn, pirate, terse")
  expect.contains(select(2, pcall(turn, "/style poet")), "no style is named poet")
end, { options = { pirate = "Talk like a pirate." } })
