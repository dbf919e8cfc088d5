//go:build interop

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

// harborTrial is what Harbor records of one task.
type harborTrial struct {
	// dir holds the logs, and in root/ the stand-in for the container.
	dir   string
	Usage struct {
		Input  int     `json:"n_input_tokens"`
		Cached int     `json:"n_cache_tokens"`
		Output int     `json:"n_output_tokens"`
		Cost   float64 `json:"cost_usd"`
	} `json:"agent_result"`
	Verdict struct{ Rewards map[string]float64 } `json:"verifier_result"`
	Failure struct {
		Type    string `json:"exception_type"`
		Message string `json:"exception_message"`
	} `json:"exception_info"`
}

// harborProgram finds a program of Harbor's own environment.
func (r *rig) harborProgram(name string, args ...string) *exec.Cmd {
	harbor, err := exec.LookPath("harbor")
	testkit.Must(r, err)
	standIn, err := filepath.Abs("../../dev/interop.d/harbor")
	testkit.Must(r, err)
	cmd := exec.Command(filepath.Join(filepath.Dir(paths.Resolve(harbor)), name), args...)
	cmd.Dir = r.project
	// The first two keep Harbor off the network.
	cmd.Env = append([]string{
		"HARBOR_TELEMETRY=off", "LITELLM_LOCAL_MODEL_COST_MAP=True", "PYTHONDONTWRITEBYTECODE=1",
		"PYTHONPATH=" + filepath.Dir(r.example("harbor/harbor_agent.py")) + ":" + standIn,
	}, r.env...)
	return cmd
}

// harbor runs a task that passes if check does, with settings as its task.toml.
func (r *rig) harbor(settings, check string, flags ...string) (trial harborTrial) {
	r.Helper()
	r.write("task/task.toml", settings)
	r.write("task/instruction.md", "/help is broken, and so is $(this) 'one'")
	r.write("task/environment/Dockerfile", "FROM scratch\n")
	r.write("task/tests/test.sh", "#!/bin/bash\nif "+check+"; then echo 1; else echo 0; fi >/logs/verifier/reward.txt\n")
	r.write("prices.lua", `provider "openai" { api = "chat", price = { input = 2, output = 10, cache_read = 1 } }`)
	r.env = append(r.env, "OPENAI_API_KEY=key-of-the-chosen", "ANTHROPIC_API_KEY=key-of-another")
	binary, err := exec.LookPath("agent")
	testkit.Must(r, err)
	args := append([]string{
		"run", "--path", "task", "--env", "scratch:Scratch", "--agent", "harbor_agent:Agent", "--model", "openai/m",
		"--ak", "binary=" + binary, "--ak", "config=prices.lua", "--job-name", "j", "--yes", "--quiet",
	}, flags...)
	output, err := r.harborProgram("harbor", args...).CombinedOutput()
	found, _ := filepath.Glob(r.path("jobs/j/*/result.json"))
	if err != nil || len(found) != 1 {
		r.Fatalf("%v, with the results %q\n%s", err, found, output)
	}
	trial.dir = filepath.Join("jobs/j", filepath.Base(filepath.Dir(found[0])))
	testkit.Must(r, json.Unmarshal([]byte(r.read(trial.dir+"/result.json")), &trial))
	return trial
}

func (r *rig) validateWithHarbor(path string) (string, error) {
	output, err := r.harborProgram("python", "-m", "harbor.utils.trajectory_validator", path).CombinedOutput()
	return string(output), err
}

func TestHarborRunsATaskThatNeedsTheWholeContainer(t *testing.T) {
	t.Parallel()
	steps := []llmtest.Step{
		shell(`mkdir -p /opt/old && touch /opt/old/x && rm -rf /opt/old && git init -q && git clean -fdq`),
		writes("/srv/site/index.html", "served"), writes(".env", "PORT=80"),
		shell(`setsid nohup bash -c 'until [ -e /tmp/judged ] || ((n++ > 600)); do sleep 0.1; done; touch /tmp/outlived' >/dev/null 2>&1 </dev/null &`),
		shell(`! bwrap --version && ls ~/.agents/skills/deploy && cat ~/.config/agent/mcp.json && env`), says("done"),
	}
	for i := range steps {
		steps[i].Usage = map[string]any{"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": map[string]int{"cached_tokens": 400}}
	}
	r := newRig(t, steps...)
	r.write("skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ships it\n---\nShip.")
	trial := r.harbor("[[environment.mcp_servers]]\nname = 'aid'\ntransport = 'stdio'\ncommand = 'true'\n",
		`touch /tmp/judged; sleep 2; grep -q served /srv/site/index.html && [ -e /app/.env -a ! -e /opt/old -a -e /tmp/outlived ]`,
		"--skill", "skills/deploy")

	if trial.Verdict.Rewards["reward"] != 1 || trial.Failure.Type != "" {
		t.Fatalf("%+v\n%s%q", trial, r.read(trial.dir+"/agent/stderr.txt"), r.last().ToolResults)
	}
	r.wantText(fmt.Sprintf("%d %d %d %.4f", trial.Usage.Input, trial.Usage.Cached, trial.Usage.Output, trial.Usage.Cost), "6000 2400 600 0.0156")
	r.wantIn(taskOf(r.last()), "/help is broken, and so is $(this) 'one'")
	r.wantIn(string(r.last().Body), "disposable container", "Ships it")
	r.wantText(r.read(trial.dir+"/root/installed-agent/container.lua"), r.bash("cat "+r.example("harbor/container.lua")))
	r.wantIn(r.lastResult(), "SKILL.md", `"aid"`, "HOME=/root")
	r.wantNotIn(r.lastResult(), "API_KEY", "key-of-")
	r.wantIn(r.read(trial.dir+"/agent/result.json"), `"denied":[]`)
	if output, err := r.validateWithHarbor(trial.dir + "/agent/trajectory.json"); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestHarborJudgesARunThatEndsEarly(t *testing.T) {
	for name, c := range map[string]struct {
		settings, failure string
		last              llmtest.Step
	}{
		"at a limit":  {last: shell("true")},
		"out of time": {settings: "[agent]\ntimeout_sec = 10\n", failure: "AgentTimeoutError", last: shell("sleep 100")},
		"in an error": {failure: "NonZeroAgentExitCodeError", last: llmtest.Step{Status: 400}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, writes("half", "done"), c.last)
			trial := r.harbor(c.settings, "[ -e /app/half ]", "--ak", "max_steps=2")
			if trial.Failure.Type != c.failure || trial.Usage.Input == 0 || trial.Usage.Cost == 0 || trial.Verdict.Rewards["reward"] != 1 {
				t.Errorf("%+v\n%s", trial, r.read(trial.dir+"/agent/stderr.txt"))
			}
		})
	}
}

func TestHarborsValidatorAcceptsEachKindOfTrajectory(t *testing.T) {
	r := readingRig(t, 35,
		call("task", "prompt", "look"), call("read_file", "path", "dot.png"), says("seen"), call("read_file", "path", "dot.png"),
		llmtest.Step{Calls: []llmtest.Call{{Name: "grep", Args: "{broken"}, {Name: "nothing"}}}, runLua(`tools.list_files {}`))
	var picture bytes.Buffer
	testkit.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	r.write("dot.png", picture.String())
	r.write("flow.lua", `agent.run "look" agent.call("list_files", {})`)
	for _, prompt := range []string{"read", "more", "/undo", "/compact", "go on"} {
		r.runTo(0, "--session", "s", "--trajectory-out", "session.json", "-p", prompt)
	}
	r.runTo(0, "run", "--trajectory-out", "workflow.json", "flow.lua")
	r.runTo(exitUsage, "--trajectory-out", "empty.json", "--rc", "missing.lua", "-p", "hi")
	r.wantIn(strings.ReplaceAll(r.read("session.json"), ": ", ":"), "a list of the older calls", `"compaction"`,
		"subagent_trajectory_ref", `"images":1`, "invalid_arguments", `"undone":true`, `"llm_call_count":0`)

	for _, name := range []string{"session.json", "workflow.json", "empty.json"} {
		if output, err := r.validateWithHarbor(name); err != nil {
			t.Errorf("%s: %v\n%s", name, err, output)
		}
	}
	r.write("bad.json", strings.Replace(r.read("session.json"), `"step_id"`, `"step"`, 1))
	output, _ := r.validateWithHarbor("bad.json")
	r.wantIn(output, "step_id")
}
