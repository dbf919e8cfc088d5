local function shown(tool, args, options)
  local text = turn("go", { { call = tool, args = args } }, options or { approve = true }).calls[1].shown
  return text and (text:gsub("\27%[%d+m", ""))
end

test("a read shows its size", function()
  stub.tool("read_file", ("x"):rep(2500))
  expect.equal(shown("read_file", { path = "cart.py" }), "read cart.py 2.5 kB")
end)

test("a command shows its last lines", function()
  stub.tool("execute_command", "one\ntwo\nthree\nfour\n")
  expect.equal(shown("execute_command", { command = "make" }), "0.0s make\ntwo\nthree\nfour")
end)

test("a write names its file", function()
  expect.equal(shown("write_file", { path = "a.txt", content = "new\n" }), "write a.txt")
end)

test("a failed read, another tool and a refusal keep their usual lines", function()
  stub.tool("read_file", nil, "no such file")
  expect.equal(shown("read_file", { path = "gone" }), nil)
  expect.equal(shown("grep", { pattern = "total" }), nil)
  expect.equal(shown("execute_command", { command = "make" }, { answers = { false } }), nil)
end)
