-- /btw: answers a question on the side, outside the conversation

---@param question string As the user_prompt_submit hooks have left it.
---@return string? answer
---@return string? reason Why there is no answer, or only part of one.
return function(question)
  return agent.aside("Answer this side question from your conversation so far, briefly and with no tools.\n\n" .. question)
end
