package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/agent/llm/llmtest"
)

// killingGit stands in for git, and kills the agent during a fetch.
const killingGit = `#!/bin/sh
if [ "$1" = fetch ]; then kill -9 "$AGENT_PID"; exit 1; fi
PATH=${PATH#*:} exec git "$@"
`

// solver tries its fix until both writes have succeeded, since a kill may cut them off.
// The work on issue 3 meets a crash and then an outage.
func solver(t *testing.T) func(*llmtest.Request) llmtest.Step {
	var outage, crash sync.Once
	return func(request *llmtest.Request) llmtest.Step {
		issue, results := regexp.MustCompile(`issue \d`).FindString(taskOf(request)), strings.Join(request.ToolResults, "\n")
		if strings.Contains(results, "the answer") {
			t.Error("the model saw a later commit")
		}
		step := says("done")
		switch solved := regexp.MustCompile(`(?s)new\.py.*fixed for`).MatchString(results); {
		case !solved:
			read := call("read_file", "path", "lib.py").Calls
			step = llmtest.Step{Calls: slices.Concat(read, writes("new.py", "new\n").Calls, writes("lib.py", "fixed for "+issue+"\n").Calls, read)}
			if issue == "issue 3" {
				crash.Do(func() { step = call("crash") })
			}
		case issue == "issue 3":
			outage.Do(func() { step = llmtest.Step{Status: 401} })
		}
		return step
	}
}

// hostInstances makes a repository, and returns instances about its first commit as Windows would save them.
func (r *rig) hostInstances(count int) string {
	// Git finds the repository here, and can reach nothing but files.
	r.write("~/.gitconfig", fmt.Sprintf("[url %q]\ninsteadOf = https://github.com/\n[diff]\nnoprefix = true\n", r.path("~/hub")+"/"))
	r.env = append(r.env, "GIT_ALLOW_PROTOCOL=file")
	base := strings.TrimSpace(r.bash("mkdir -p ~/hub/acme/lib.git; cd ~/hub/acme/lib.git; echo broken >lib.py; " + commitAll +
		"; git rev-parse HEAD; echo the answer >lib.py; git commit -qam later"))
	instances := "\ufeff"
	for i := 1; i <= count; i++ {
		instances += fmt.Sprintf(`{"instance_id":"acme__lib-%d","repo":"acme/lib","base_commit":%q,"problem_statement":"issue %[1]d"}`+"\r\n\r\n", i, base)
	}
	return instances
}

func TestExampleSWEBenchWritesItsShardsPredictionsDespiteKills(t *testing.T) {
	t.Parallel()
	r := newRigWith(t, llmtest.StartFunc(solver(t)))
	r.write("~/.agentrc.lua", `
		provider "lab" { base_url = env.CUSTOM_BASE_URL, price = { input = 1, output = 1 } }
		tool "crash" { read_only = true, run = function() sh "kill -9 $AGENT_PID" end }`)
	r.write("instances.jsonl", r.hostInstances(4))
	r.write("~/bin/git", killingGit)
	r.env = append(r.env, "SCRIPT="+r.example("workflows/swebench.lua"))

	const run = `PATH=~/bin:$PATH sh -c 'AGENT_PID=$$ exec agent run -m lab/m --mode edit --continue "$SCRIPT" instances.jsonl 1/2' || echo "status $?"`
	r.wantIn(r.bash(run+"; rm ~/bin/git"), "status 137")
	r.wantIn(r.bash(run), "status 137") // during a subagent's call
	r.wantIn(r.bash(run), "acme__lib-3 failed", "status 1\n")
	r.wantIn(r.read("predictions-1-of-2.jsonl"), `"instance_id":"acme__lib-3","model_name_or_path":"lab/m","model_patch":""`)
	report := r.bash(run)
	r.wantNotIn(report, "status ")
	wantTotals(t, report)

	lines := strings.SplitAfter(r.read("predictions-1-of-2.jsonl"), "\n")
	if len(lines) != 3 {
		t.Fatalf("predictions: %q", lines)
	}
	for i, issue := range []string{"1", "3"} {
		var prediction map[string]string
		if err := json.Unmarshal([]byte(lines[i]), &prediction); err != nil {
			t.Fatal(err)
		}
		r.wantText(prediction["instance_id"]+" "+prediction["model_name_or_path"], "acme__lib-"+issue+" lab/m")
		r.write("~/patch", prediction["model_patch"])
		applied := r.bash(`cd "$(mktemp -d ~/XXXXXX)"; git clone -q ~/hub/acme/lib.git .; git checkout -q HEAD~; git apply ~/patch; cat lib.py new.py`)
		r.wantText(applied, "fixed for issue "+issue+"\nnew\n")
	}
	r.wantText(r.bash("ls checkouts"), "")
	r.wantIn(r.bash(`agent run --mode edit "$SCRIPT" instances.jsonl 0/2 || true`), "usage: ")
}

// wantTotals checks that the last line of figures is the sum of the others.
func wantTotals(t *testing.T, report string) {
	t.Helper()
	lines := regexp.MustCompile(`\d+ steps, \d+ tokens in, \d+ out, \$[\d.]+`).FindAllString(report, -1)
	if len(lines) != 3 {
		t.Fatalf("want the figures of two instances and the total in:\n%s", report)
	}
	var figures [3][4]float64
	for i, line := range lines {
		f := &figures[i]
		if _, err := fmt.Sscanf(line, "%f steps, %f tokens in, %f out, $%f", &f[0], &f[1], &f[2], &f[3]); err != nil {
			t.Fatal(err)
		}
	}
	for i, total := range figures[2] {
		if off := total - figures[0][i] - figures[1][i]; total == 0 || off*off > 1e-7 {
			t.Errorf("the total is not the sum: %q", lines)
		}
	}
}
