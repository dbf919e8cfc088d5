test("what is easy to regret asks, even in auto mode", function()
  for command, reason in pairs {
    ["cd build && rm -fr out"] = "removes whole folders",
    ["ls | xargs rm --recursive"] = "removes whole folders",
    ["chmod -R 0777 ."] = "lets everyone write",
    ["chmod u+x,go+w run.sh"] = "lets everyone write",
    ["sudo make install"] = "another user",
  } do
    expect.asks(command, { mode = "auto", reason = reason })
  end
end)

test("the rest is left alone", function()
  for _, command in ipairs { "chmod 755 run.sh", "grep 'rm -rf' notes.txt", "make test" } do
    expect.allowed(command, { mode = "auto" })
  end
end)
