//go:build interop

package mcp

import (
	"errors"
	"testing"

	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func TestReferenceFilesystemServer(t *testing.T) {
	b := tooltest.New(t)
	_, problems := open(t, b, Server{Name: "fs", Command: "mcp-server-filesystem", Args: []string{b.Dir}})
	must(t, errors.Join(problems...))
	for _, tool := range b.Tools {
		if _, err := tools.CompileSchema(tool.Spec().Schema()); err != nil {
			t.Errorf("%s: %v", tool.Spec().Name, err)
		}
	}
	want(t, b.Call("mcp_fs__write_file", args{"path": b.Abs("note.txt"), "content": "日本語"}), false)
	if got := b.Get("note.txt"); got != "日本語" {
		t.Errorf("the server wrote %q", got)
	}
	want(t, b.Call("mcp_fs__read_text_file", args{"path": b.Abs("note.txt")}), false, "日本語")
	want(t, b.Call("mcp_fs__read_text_file", args{"path": b.Put("~/outside.txt", "")}), true, "denied")
	if got := b.Call("mcp_fs__read_media_file", args{"path": b.Put("a.png", string(smallPNG()))}); len(got.Images) != 1 {
		t.Errorf("got %+v", got)
	}
}
