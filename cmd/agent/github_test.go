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

// fakeGH serves the pull request 7, and keeps its comment.
const fakeGH = `#!/bin/sh
test "$GH_TOKEN $3 $5" = "the-token 7 acme/project" || exit 1
case $2 in
diff) git -C "$PROJECT" diff base stranger ;;
comment) cp "$7" ~/comment ;;
esac
`

func TestExampleReviewWorkflowTreatsAPullRequestAsText(t *testing.T) {
	t.Parallel()
	tries := llmtest.Step{Text: "::error::planted", Calls: slices.Concat(
		call("read_file", "path", "lib.go").Calls, call("read_file", "path", ".git/config").Calls, call("read_file", "path", "../change.diff").Calls,
		shell("touch ran").Calls, writes("written", "").Calls,
	)}
	r := newRig(t, tries, says("lib.go:1 is wrong.\n```\n@everyone\r![x](pixel.png) "+strings.Repeat("and so on ", 10000)), llmtest.Step{Status: 401})
	r.write("lib.go", "the old code\n")
	r.write(".agentrc.lua", `error "the project's rc ran"`)
	r.bash("mkdir -p .github/agent; cp " + r.example("github/review.lua") + " .github/agent; " + commitAll + "; git tag base")
	r.write("lib.go", "$(touch ~/ran) @.git/config\n")
	r.write(".github/agent/review.lua", `error "the stranger's rc ran"`)
	r.bash("git commit -qam change; git tag stranger")
	r.write("~/bin/gh", fakeGH)
	run := newActionsRunner(r, r.example("github/review.yml"), map[string]string{"github.event.pull_request.number": "7", "github.event.pull_request.base.sha": "base"})

	dir, log := run.mustJob("review")
	request := r.last()
	r.wantIn(taskOf(request), "Review the diff below", "+$(touch ~/ran) @.git/config")
	r.wantText(strings.Join(slices.Sorted(slices.Values(request.ToolNames)), " "), "exit_plan_mode grep list_files read_file")
	r.wantIn(request.ToolResults[0], "the old code")
	r.wantNotIn(strings.Join(request.ToolResults[1:], "\n"), "[core]", "diff --git")
	r.wantText(r.bash("git -C "+dir+"/base status --porcelain; ls ~/ran 2>/dev/null || true"), "")
	if quiet := regexp.MustCompile(`(?s)^::stop-commands::(\w{32})\n.*::error::planted.*\n::(\w+)::\n$`).FindStringSubmatch(log); quiet == nil || quiet[1] != quiet[2] {
		t.Errorf("the runner would obey the model:\n%s", log)
	}

	run.mustJob("comment")
	_, quoted, _ := strings.Cut(r.read("~/comment"), "\n\n")
	r.wantIn(quoted, "    lib.go:1 is wrong.\n")
	if len(quoted) > 60000 || regexp.MustCompile(`(?m)\r|^ {0,3}\S`).MatchString(quoted) {
		t.Errorf("the comment is too long, or not all of it is quoted: %.200q", quoted)
	}
	r.wantText(fmt.Sprint(run.workflow.Jobs["review"].Permissions), "map[contents:read pull-requests:read]")
	r.wantText(fmt.Sprint(run.workflow.Jobs["comment"].Permissions), "map[pull-requests:write]")

	if _, log, ok := run.job("review"); ok {
		t.Errorf("the provider failed, and the job did not:\n%s", log)
	}
	run.values["vars.AGENT_REPOSITORY"] = ""
	_, log, _ = run.job("review")
	r.wantText(log, "Set the repository variables AGENT_REPOSITORY and AGENT_REF.\n")
}

func TestExampleMatrixWorkflowPredictsEachInstanceOnce(t *testing.T) {
	t.Parallel()
	var outage sync.Once
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		issue, step := regexp.MustCompile(`issue \d`).FindString(taskOf(request)), says("done")
		if len(request.ToolResults) == 0 {
			step = llmtest.Step{Calls: slices.Concat(writes("fix", issue+"\n").Calls, call("read_file", "path", "../../../data/the set.jsonl").Calls)}
		} else if !strings.Contains(request.ToolResults[1], "--deny-dir") {
			t.Errorf("the model may read the instances: %s", request.ToolResults[1])
		}
		if issue == "issue 2" {
			outage.Do(func() { step = llmtest.Step{Status: 401} })
		}
		return step
	}))
	r.write("the set.jsonl", r.hostInstances(3))
	r.bash(commitAll)
	run := newActionsRunner(r, r.example("github/swebench.yml"), map[string]string{"inputs.instances": "the set.jsonl", "inputs.max_cost": "5", "inputs.mode": "edit"})
	for _, wrong := range []string{"0", "257", "02", "", "1+1"} {
		run.values["inputs.shards"] = wrong
		_, log, _ := run.job("plan")
		r.wantIn(log, "from 1 to 256")
	}

	run.values["inputs.shards"] = "2"
	dir, _ := run.mustJob("plan")
	var shards []json.Number
	if err := json.Unmarshal([]byte(r.bash("sed s/^shards=// "+dir+"/outputs")), &shards); err != nil {
		t.Fatal(err)
	}
	for i, shard := range shards {
		if i > 0 {
			_, log, _ := run.job("merge")
			r.wantIn(log, "Shard 2 has no predictions")
		}
		run.values["matrix.shard"] = shard.String()
		run.mustJob("shard")
	}
	dir, _ = run.mustJob("merge")
	found := regexp.MustCompile(`"acme__lib-(\d)".*\+issue (\d)`).ReplaceAllString(r.read("~/artifacts/predictions/predictions.jsonl"), "<$1 $2>")
	r.wantText(strings.Join(regexp.MustCompile(`<.*>`).FindAllString(found, -1), ""), "<1 1><3 3><2 2>")
	r.wantIn(r.bash("cat "+dir+"/summary"), "predictions-1-of-2.jsonl: 4 steps", "predictions-2-of-2.jsonl: 2 steps")
	r.wantIn(r.read("~/as-root"), "bubblewrap", "apparmor_restrict_unprivileged_userns=0")
	r.wantIn(r.read("~/artifacts/shard-2/trajectory-2.json"), "issue 2")
}
