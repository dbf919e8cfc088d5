-- Type # and part of a number or title to pick one of the repository's open issues. It needs gh, signed in.
local KEEP_SECONDS = 60

---@type { number: integer, title: string }[]
local issues = {}
---@type string?, number
local failure, fetched_at = nil, -math.huge

local function fetch()
  local command = { "gh", "issue", "list", "--state", "open", "--limit", "200", "--json", "number,title" }
  local ok, result = pcall(sh.try, command, { timeout = 20 })
  if not ok then
    issues, failure = {}, "gh could not be run"
  elseif not result.ok then
    issues, failure = {}, result.stderr:match "[^\n]+" or "gh failed"
  else
    issues, failure = json.decode(result.stdout), nil
  end
  fetched_at = os.time()
end

complete("#", function(typed)
  if os.time() - fetched_at >= KEEP_SECONDS then fetch() end
  if failure then return nil, failure end
  local offers = {}
  for _, issue in ipairs(issues) do
    local number = tostring(issue.number)
    if number == typed then
      table.insert(offers, 1, { text = "#" .. number, description = issue.title })
    elseif number:sub(1, #typed) == typed or issue.title:lower():find(typed:lower(), 1, true) then
      table.insert(offers, { text = "#" .. number, description = issue.title })
    end
  end
  return offers
end, { description = "Name an open issue" })
