package search

import (
	"testing"

	"agentrc/tools/tooltest"
)

func TestForeignCalls(t *testing.T) {
	tooltest.New(t, Tools()...).WantReadAs([][3]string{
		{"Grep", `{"pattern":"a","-i":true,"-n":true,"-A":3,"-B":"1"}`, `{"context":3,"pattern":"(?i)a"}`},
		{"Grep", `{"pattern":"a","-C":2,"output_mode":"content","offset":0}`, `{"context":2,"pattern":"a"}`},
		{"Grep", `{"pattern":"a","output_mode":"files_with_matches"}`, `{"files_only":true,"pattern":"a"}`},
		{"Grep", `{"pattern":"a","output_mode":"count","head_limit":5}`, `{"count":true,"limit":5,"pattern":"a"}`},
		{"Grep", `{"pattern":"a","type":"rust"}`, `{"glob":"*.{rs}","pattern":"a"}`},
		{"Grep", `{"pattern":"a","type":"go","glob":"src/**"}`, `{"glob":"src/**/*.{go}","pattern":"a"}`},
		{"Grep", `{"pattern":"a","type":"ts","glob":"*.{ts,tsx}"}`, `{"glob":"*.{ts,tsx}","pattern":"a"}`},
		{"Grep", `{"pattern":"a","type":"md","glob":"*.txt"}`, "not both"},
		{"Grep", `{"pattern":"a","type":"ts","glob":"*.t*"}`, "not both"},
		{"Grep", `{"pattern":"a","type":"ts","glob":"*.js,*.ts"}`, "not both"},
		{"Grep", `{"pattern":"a","glob":"*.js, src/*.ts"}`, `{"glob":"{**/*.js,src/*.ts}","pattern":"a"}`},
		{"Grep", `{"pattern":"a","glob":"My Files/*.md"}`, `{"glob":"My Files/*.md","pattern":"a"}`},
		{"Grep", `{"pattern":"a\\.b","multiline":true}`, `{"pattern":"a\\.b"}`},
		{"Grep", `{"pattern":"a.*b","multiline":true}`, "one line at a time"},
		{"Grep", `{"pattern":"a","offset":5}`, "raise limit"},
		{"grep", `{"pattern":"a(","literal":true,"ignoreCase":true,"limit":3}`, `{"limit":3,"pattern":"(?i)a\\("}`},
		{"grep", `{"query":"a","include":["*.c","*.h"]}`, `{"glob":"{**/*.c,**/*.h}","pattern":"a"}`},
		{"grep", `{"pattern":"a","-c":true}`, `{"count":true,"pattern":"a"}`},
		{"grep", `{"pattern":"a","-v":true}`, `takes no "-v"`},
		{"grep_files", `{"pattern":"a","include":"*.c"}`, `{"files_only":true,"glob":"*.c","pattern":"a"}`},
		{"search_files", `{"regex":"a","case_sensitive":false}`, `{"pattern":"(?i)a"}`},
		{"Glob", `{"pattern":"**/*.go","path":"a"}`, `{"path":"a","pattern":"**/*.go"}`},
		{"LS", `{"path":"a","ignore":["b"]}`, `{"path":"a"}`},
		{"find", `{"pattern":"*.go","limit":5}`, `{"limit":5,"pattern":"*.go"}`},
		{"list_dir", `{"dir_path":"a","offset":1,"depth":2}`, `{"path":"a","pattern":"./{,*/}*"}`},
		{"list_files", `{"recursive":"true"}`, `{"pattern":"**"}`},
	})
}

func TestListToADepth(t *testing.T) {
	b := tooltest.New(t, Tools()...)
	b.Put("a/b/c", "")
	for depth, wanted := range map[int]string{1: "a/\n", 2: "a/\na/b/\n", 99: "a/\na/b/\na/b/c\n"} {
		if got := b.Call("list_files", args{"depth": depth}).Text; got != wanted {
			t.Errorf("depth %d: got %q, want %q", depth, got, wanted)
		}
	}
}
