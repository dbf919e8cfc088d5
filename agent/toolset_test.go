package agent_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/tools"
)

func remotes(count int) (all []tools.Tool) {
	for i := range count {
		all = append(all, kit.Remote(fmt.Sprintf("mcp_docs__tool%d", i)))
	}
	return all
}

func served(t *testing.T, remote []tools.Tool) *kit.Rig {
	r := kit.New(t, kit.Options{Servers: []string{"docs"}})
	r.Serve(remote)
	r.Say("first", done)
	return r
}

func TestADeferredToolIsFoundBySearchAndRunByCallTool(t *testing.T) {
	r := kit.New(t, kit.Options{}.With(kit.Fixed("weather", "sunny").Deferred()))
	kit.Resulted(t, r.Call("tool_search", `{"query":"weather"}`), event.Ran, "Fakes weather.")
	kit.Resulted(t, r.Call("tool_search", `{"query":"zebra"}`), event.Ran, "No tool matches. There are: weather")
	kit.Resulted(t, r.Call("call_tool", `{"name":"weather"}`), event.Ran, "sunny")
	kit.Equal(t, r.Model.Last().Offers("weather"), false)
}

func TestManyRemoteToolsAreDeferredAndASearchShowsAFew(t *testing.T) {
	kit.Equal(t, served(t, remotes(20)).Model.Last().Offers("mcp_docs__tool0"), true)
	r := served(t, remotes(21))
	kit.Equal(t, r.Model.Last().Offers("mcp_docs__tool0"), false)
	found := r.Call("tool_search", `{"query":"docs"}`).Result.Text
	kit.Equal(t, strings.Count(found, "Fakes"), 6)
	kit.Contains(t, found, "Also: ")
}

func TestALongIndexOnlyCountsAServersTools(t *testing.T) {
	r := served(t, remotes(200))
	kit.Contains(t, string(kit.JSON(r.Model.Last().Tools)), "mcp_docs__*(200)")
	r.Serve(nil)
	r.Say("second", done)
	kit.Contains(t, r.Model.Last().Text(), "not available now: mcp_docs__*(200)")
}

func TestChangedRemoteToolsComeAsANoteAndLeaveTheToolList(t *testing.T) {
	r := kit.New(t, kit.Options{Servers: []string{"docs"}}.With(kit.Fixed("weather", "sunny").Deferred()))
	r.Serve([]tools.Tool{kit.Remote("mcp_docs__old")})
	r.Say("first", done)
	r.Serve([]tools.Tool{kit.Remote("mcp_docs__new")})
	r.Say("second", done)
	kit.Contains(t, r.Model.Last().Text(), "runs them: mcp_docs__new", "not available now: mcp_docs__old")
	r.Reopen()
	r.Say("third", done)
	kit.Equal(t, len(kit.Logged[event.Setup](r)), 1)
}

func TestANewRemoteToolIsListedIfNoCallToolCouldRunIt(t *testing.T) {
	r := served(t, nil)
	r.Serve(remotes(1))
	r.Say("second", done)
	kit.Equal(t, r.Model.Last().Offers("mcp_docs__tool0"), true)
}

func TestARemoteToolThatTheUserRemovesLeavesTheList(t *testing.T) {
	r := served(t, remotes(1))
	r.Options.ToolRules.Deny = kit.Rules("mcp_docs__*")
	r.Reopen()
	r.Say("second", done)
	kit.Equal(t, r.Model.Last().Offers("mcp_docs__tool0"), false)
}

func TestAServersProblemIsToldOnce(t *testing.T) {
	r := kit.New(t, kit.Options{Servers: []string{"docs"}})
	r.Serve(nil, errors.New("docs did not start"))
	r.Say("go", list, done)
	kit.Equal(t, r.Notices(), "docs did not start")
}

func TestAServersGuideIsQuotedAsNotFromTheUser(t *testing.T) {
	tool := kit.Remote("mcp_docs__find")
	tool.Is.Guide = "Search before you fetch."
	kit.Contains(t, served(t, []tools.Tool{tool}).Model.Last().System, tool.Is.Guide, "not from the user")
}

func TestToolRulesDecideWhatIsOffered(t *testing.T) {
	for _, c := range []struct {
		rules         config.ToolRules
		offered, gone string
	}{
		{config.ToolRules{Deny: kit.Rules("write_*")}, "read_file", "write_file"},
		{config.ToolRules{Deny: kit.Rules("edit_file")}, "write_file", "apply_patch"},
		{config.ToolRules{Allow: kit.Rules("read_file")}, "read_file", "execute_command"},
	} {
		r := kit.New(t, kit.Options{ToolRules: c.rules})
		kit.Resulted(t, r.Call(c.gone, `{}`), event.Invalid)
		kit.Equal(t, r.Model.Last().Offers(c.offered), true)
		kit.Equal(t, r.Model.Last().Offers(c.gone), false)
	}
}
