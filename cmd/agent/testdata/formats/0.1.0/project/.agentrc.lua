skill "keep" { run = function(ctx) agent.store.set("kept", { word = ctx.args }); return "stored " .. ctx.args end }
skill "kept" { run = function() return agent.store.get("kept").word end }
