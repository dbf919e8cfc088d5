package main

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// newTaskRig has ./job, which is allowed, and runs until the file "finish" exists.
func newTaskRig(t *testing.T, rc string, steps ...llmtest.Step) *rig {
	r := newRig(t, steps...)
	r.write("job", "#!/bin/sh\necho ran >>runs; echo begun; echo $$ >pid.new; mv pid.new pid\n"+
		"until [ -e finish ]; do sleep 0.02; done; echo the result\n")
	r.write("~/.agentrc.lua", `allow_commands "./job"`+"\n"+rc)
	return r
}

func spawnJob(keysAndValues ...string) llmtest.Step {
	return call("spawn_background", append([]string{"command", "./job"}, keysAndValues...)...)
}

// told is all that the model had from the user's side at its last request.
func (r *rig) told() string { return strings.Join(r.last().UserTexts, "\n") }

func (r *rig) wantToldOnce(news string) {
	r.Helper()
	if n := strings.Count(r.told(), news); n != 1 {
		r.Errorf("the model was told %q %d times:\n%s", news, n, r.told())
	}
}

func TestUndoNamesWhatRanOnOutsideTheSandbox(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob(), shell("sleep 9 &"), says("Started."))
	inSession := []string{"--mode", "auto", "--no-sandbox", "--session", "s", "-p"}
	r.runTo(0, append(inSession, "go")...)
	r.wantIn(r.lastError(0, append(inSession, "/undo")...), "partly done",
		"whatever `./job` changed in the background", "whatever `sleep 9 &` changed in the background")
}

func TestAFinishedTaskWakesTheAgent(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, `on("task_done", function(task) fs.write("hook", table.concat({ task.id, task.state, task.exit_code, task.output }, " ")) end)`,
		spawnJob(), says("Started."), says("It is done."))
	c := r.repl()
	c.say("go", "Started.")
	c.WaitFor("1 in background")
	r.write("finish", "")
	c.WaitFor("It is done.")
	c.WaitUntil(func(screen string) bool { return !strings.Contains(screen, "1 in background") })
	c.idle()
	c.quit()
	r.wantToldOnce("t1 succeeded")
	r.wantIn(r.told(), "| the result")
	r.wantIn(r.read("hook"), "t1 succeeded 0 begun\nthe result")
}

func TestATaskThatEndsDuringASlashCommandWakesTheAgentAfterIt(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, `skill "busy" { description = "Wait", run = function() sh "touch finish; until [ -e seen ]; do sleep 0.02; done; sleep 0.1" end }
		on("task_done", function() fs.write("seen", "") end)`,
		spawnJob(), says("Started."), says("It is done."))
	c := r.repl()
	c.say("go", "Started.")
	c.say("/busy", "It is done.")
}

func TestWithoutProactiveWakeTheNewsWaitsForTheUser(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, `set { proactive_wake = false }`, spawnJob(), says("Started."), says("It is done."))
	c := r.repl()
	c.say("go", "Started.")
	r.write("finish", "")
	c.WaitFor("t1 succeeded")
	c.say("/background", "\nt1 succeeded")
	if requests := len(r.model.Requests()); requests != 2 {
		t.Errorf("the model got %d requests", requests)
	}
	c.say("and now?", "It is done.")
	r.wantToldOnce("t1 succeeded")
	r.wantToldOnce("and now?")
}

func TestListingAndCancelingTasks(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob(), spawnJob("every", "1h"), says("Started."), says("Noted."))
	c := r.repl()
	c.say("/background", "no background tasks")
	c.say("go", "Started.")
	pid := r.awaitPid()
	c.WaitFor("2 in background")

	c.say("/reload", "Reloaded")
	before := strings.Count(c.Text(), "t2 scheduled")
	c.Type("a draft" + termtest.Ctrl('b'))
	c.WaitUntil(func(string) bool { return strings.Count(c.Text(), "t2 scheduled") > before })
	c.awaits("you> a draft")
	c.Type(termtest.Ctrl('u'))
	if !testkit.Running(pid) {
		t.Error("/reload ended the task")
	}

	c.say("/background cancel t9", "there is no task")
	c.say("/background cancel t1", "t1 canceled")
	if testkit.Running(pid) {
		t.Error("the canceled task still runs")
	}
	c.WaitFor("1 in background")
	c.say("hello", "Noted.")
	r.wantToldOnce("t1 canceled")
	r.wantRequests(4)
}

func TestLeavingNamesWhatItStopsAndAResumeStartsNoTurn(t *testing.T) {
	onEachScreen(t, func(t *testing.T, screen screenKind) {
		r := newTaskRig(t, "", spawnJob(), says("Started."), spawnJob(), says("Again."), says("It is done."))
		c := screen.start(r)
		c.say("go", "Started.")
		r.awaitPid()
		c.quit()
		c.awaitWords("Stopped, as it was still running: ./job")

		c = screen.start(r, "--continue")
		c.tell("/background", "t1 interrupted")
		r.wantRequests(2)
		c.say("once more", "Again.")
		r.wantToldOnce("t1 interrupted")
		r.write("finish", "")
		c.WaitFor("It is done.")
	})
}

func TestATasksResultSurvivesARestart(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, `set { proactive_wake = false }`, spawnJob(), says("Started."), call("get_task", "id", "t1"), says("Seen."), says("Again."))
	c := r.repl()
	c.say("go", "Started.")
	r.write("finish", "")
	c.WaitFor("t1 succeeded")
	c.quit()

	r.run("-c", "-p", "what came of it?")
	r.wantIn(r.last().ToolResults[1], "t1 succeeded", "| the result")
	r.run("-c", "-p", "anything else?")
	r.wantToldOnce("t1 succeeded")
}

func TestAnOverdueScheduleFiresOnceAfterARestart(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob("at", "50ms", "every", "1h"), says("Scheduled."), says("Nothing yet."), says("Nothing new."))
	r.write("finish", "")
	r.run("-p", "go")
	time.Sleep(50 * time.Millisecond)
	if stdout, stderr, _ := r.run("-c", "-p", "well?"); stdout != "Nothing yet.\n" || r.exists("runs") {
		t.Fatalf("under -p: %q, %q, runs %q", stdout, stderr, r.read("runs"))
	}

	c := r.terminal("-c")
	c.WaitFor("t1 succeeded")
	c.idle()
	c.quit()
	c = r.repl("-c")
	c.say("/background", "t1 scheduled")
	c.say("well?", "Nothing new.")
	r.wantToldOnce("t1 succeeded")
	if runs := r.read("runs"); runs != "ran\n" {
		t.Errorf("the runs are %q", runs)
	}
}

func TestAScheduleIsApprovedOnceAndStillMeetsLaterDenyRules(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob("at", "1ms", "every", "1h"), says("Scheduled."), says("It was refused."))
	r.run("-p", "go")
	r.write("~/.agentrc.lua", `deny_commands "./job"`)
	c := r.terminal("-c")
	c.WaitFor("t1 failed")
	c.idle()
	c.say("well?", "It was refused.")
	r.wantIn(r.told(), "t1 failed", "not run", "deny_commands")
	if r.exists("runs") {
		t.Error("the denied command ran")
	}

	r.model.Push(call("spawn_background", "command", "touch made", "at", "1ms", "every", "30m"), says("Fine."), says("Fine."))
	c.Type("another" + termtest.Enter)
	c.answer("then every 30m", "y")
	c.WaitFor("t2 succeeded")
	if !r.exists("made") {
		t.Error("the approved command did not run")
	}
}

func TestARunningTaskEndsWithItsSession(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(console){
		"exit":    func(c console) { c.quit() },
		"clear":   func(c console) { c.say("/clear", "new session") },
		"kill -9": func(c console) { c.Signal(syscall.SIGKILL); c.Wait() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTaskRig(t, "", spawnJob(), says("Started."), says("A pity."))
			c := r.repl("--session", "s")
			c.say("go", "Started.")
			pid := r.awaitPid()
			testkit.Eventually(t, "its output is in the log", func() bool {
				return r.read("~/.local/share/agent/sessions/s/output/background/t1-1.log") != ""
			})
			leave(c)
			testkit.Eventually(t, "the task ends", func() bool { return !testkit.Running(pid) })
			if name == "clear" {
				c.say("/background", "no background tasks")
			}
			r.run("--session", "s", "-p", "well?")
			r.wantToldOnce("t1 interrupted")
			r.wantIn(r.told(), "| begun")
			if runs := r.read("runs"); runs != "ran\n" {
				t.Errorf("the runs are %q", runs)
			}
		})
	}
}

func TestAForkInheritsNoTasks(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, "", spawnJob("at", "1h"), says("Scheduled."))
	c := r.repl("--session", "s")
	c.say("go", "Scheduled.")
	c.say("/fork", "now a copy")
	c.say("/background", "no background tasks")
	stdout, _, _ := r.run("--session", "s", "-p", "/background")
	r.wantIn(stdout, "t1 scheduled")
}

func TestARefusedCommandIsNotSpawned(t *testing.T) {
	t.Parallel()
	r := newTaskRig(t, `deny_commands "./job"`, spawnJob(), spawnJob("at", "1h"), call("spawn_background", "command", "touch made"), call("list_tasks"), says("Refused."))
	r.run("-p", "go")
	results := r.last().ToolResults
	r.wantIn(results[0], "deny_commands")
	r.wantIn(results[1], "deny_commands")
	r.wantIn(results[2], "allow_commands")
	r.wantIn(results[3], "no background tasks")
}

func TestAOneShotRunWaitsOnlyIfTheModelDoes(t *testing.T) {
	t.Parallel()
	wait := llmtest.Step{Calls: []llmtest.Call{{Name: "get_task", Args: map[string]any{"id": "t2", "wait": 60}}}}
	r := newTaskRig(t, `allow_commands "./quick"`, spawnJob(), call("spawn_background", "command", "./quick"), wait, says("Done."))
	r.write("quick", "#!/bin/sh\nuntil [ -e pid ]; do sleep 0.02; done; echo $OPENAI_API_KEY$CUSTOM_API_KEY$MY_TOKEN\n")
	r.env = append(r.env, "MY_TOKEN=a-long-secret-value")
	if stdout, stderr, status := r.run("-p", "go"); status != 0 || stdout != "Done.\n" {
		t.Fatalf("status %d, %q, %s", status, stdout, stderr)
	}
	r.wantIn(r.last().ToolResults[2], "t2 succeeded", "| [masked:MY_TOKEN]")
	if testkit.Running(r.awaitPid()) {
		t.Error("the task outlived the agent")
	}
}
