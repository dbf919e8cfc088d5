package background

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools/tooltest"
)

func TestARunIsReportedOnce(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		if _, err := os.Stat(r.folder); err == nil {
			t.Error("the folder was made before it was needed")
		}
		r.add("1m")
		r.add("2m fail")
		r.add("30h")
		r.wantCounts(3, 0)
		r.wantStates(r.Unreported())
		before := r.changes.Load()
		pass(2 * time.Minute)
		r.wantCounts(1, 0)
		if r.changes.Load() == before {
			t.Error("Changed was not called")
		}
		r.want("get_task", args{"id": "t2"}, "t2 failed (exit status 1; took 2m0s)", "| started 00:00:00")
		r.wantStates(r.Unreported(), "t1 succeeded")
		r.wantStates(r.Unreported())
		pass(24 * time.Hour)
		r.want("get_task", args{"id": "3"}, "t3 failed", "limit of 24 hours")
		r.wantStates(r.finished(), "t1 succeeded", "t2 failed", "t3 failed")
		if len(r.asked()) > 0 {
			t.Error("a call that the gate had just let through was judged again")
		}
	})
}

func TestWhenRunsBegin(t *testing.T) {
	for _, c := range []struct {
		name, command, at, every string
		want                     []string
	}{
		{"a delay", "1s", "10m", "", []string{"00:10"}},
		{"a time", "1s", "2000-01-01T01:20:00+01:00", "", []string{"00:20"}},
		{"an interval does not drift", "5m", "", "15m", []string{"00:15", "00:30", "00:45"}},
		{"an interval from now", "1s", "now", "25m", []string{"00:00", "00:25", "00:50"}},
		{"an interval from later", "1s", "40m", "10m", []string{"00:40", "00:50"}},
		{"cron", "1s", "", "*/15 * * * *", []string{"00:15", "00:30", "00:45"}},
		{"a run that overlaps the next", "12m", "", "10m", []string{"00:10", "00:30"}},
		{"failures do not end a schedule", "1s fail", "", "20m", []string{"00:20", "00:40"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			simulate(t, func(_ *testing.T, r *rig) {
				r.add(c.command, "at", c.at, "every", c.every)
				pass(59 * time.Minute)
				r.wantStarts(c.want...)
			})
		})
	}
}

func TestAScheduleFiresOnceAfterASleep(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig) {
		r.add("1s", "every", "1h")
		r.slept.Store(int64(5*time.Hour + 30*time.Minute))
		pass(time.Minute)
		r.wantStarts("05:30")
		pass(30 * time.Minute)
		r.wantStarts("05:30", "06:00")
	})
}

func TestARestart(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.ExecCtx.Confinement = permissions.Confined
		approvedIn := r.Dir
		r.add("1s")
		r.add("2s")
		r.add("1h")
		r.add("1s", "at", "10m")
		r.add("2s", "every", "1h")
		r.add("1s", "at", "2d")
		pass(time.Minute)
		r.want("get_task", args{"id": "t2"})
		r.Close()
		tooltest.Want(t, r.Call("spawn_background", args{"command": "1s"}), true, "closed")
		pass(5 * time.Hour)

		r.Dir = t.TempDir()
		r.open()
		pass(time.Minute)
		r.wantStates(r.List(), "t1 succeeded", "t2 succeeded", "t3 interrupted", "t4 scheduled", "t5 scheduled", "t6 scheduled")
		r.wantStates(r.Unreported(), "t1 succeeded", "t3 interrupted")
		r.Start()
		pass(time.Minute)
		r.wantStarts("00:00", "00:00", "05:02", "05:02")
		if !slices.Equal(r.asked(), []permissions.Confinement{permissions.Confined, permissions.Confined}) {
			t.Errorf("Reauthorize was asked for %v", r.asked())
		}
		if dir := r.launched()[4].Dir; dir != approvedIn {
			t.Errorf("ran in %s, but was approved in %s", dir, approvedIn)
		}

		r.Close()
		r.open()
		r.Start()
		pass(time.Minute)
		r.wantStates(r.Unreported(), "t4 succeeded", "t5 succeeded")
		r.wantCounts(0, 2)
		r.want("spawn_background", args{"command": "1s"}, "t7 running")
	})
}

func TestAfterAKillARunIsInterruptedAndNotRepeated(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.add("1h", "at", "1m")
		r.add("1h", "at", "1m", "every", "3h")
		pass(2 * time.Minute)
		left := t.TempDir()
		testkit.Must(t, os.CopyFS(left, os.DirFS(r.folder)))
		r.Close()
		r.folder = left
		r.open()
		r.Start()
		pass(time.Hour)
		r.wantStates(r.List(), "t1 interrupted", "t2 scheduled")
		untold := r.Unreported()
		r.wantStates(untold, "t1 interrupted", "t2 interrupted")
		if untold[0].Output != "started 00:01:00\n" {
			t.Errorf("the output is %q", untold[0].Output)
		}
		r.wantStarts()
	})
}

func TestAForbiddenRunDoesNotStart(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.refuse(errors.New("plan mode allows only reads"))
		r.add("1s", "every", "10m")
		pass(11 * time.Minute)
		if report := Report(r.Unreported()); len(r.launched()) > 0 || !strings.Contains(report, "not run: plan mode allows only reads") {
			t.Errorf("%d jobs ran; the report is %q", len(r.launched()), report)
		}
		r.refuse(nil)
		pass(10 * time.Minute)
		r.wantStates(r.finished(), "t1 failed", "t1 succeeded")
	})
}

func TestLimits(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.add("1s", "at", "2m")
		for range maxRunning {
			r.add("10m")
		}
		tooltest.Want(t, r.Call("spawn_background", args{"command": "1s"}), true, "5 tasks are running")
		pass(9 * time.Minute)
		r.wantCounts(maxRunning, 1)
		pass(2 * time.Minute)
		r.wantStarts("00:00", "00:00", "00:00", "00:00", "00:00", "00:10")
		for range maxScheduled {
			r.add("1s", "at", "1h")
		}
		tooltest.Want(t, r.Call("spawn_background", args{"command": "1s", "at": "now", "every": "1h"}), true, "20 tasks are scheduled")
		r.add("1s")
	})
}

func TestWhatAScheduleKeepsIsBounded(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.add("1s fail", "every", "1m")
		pass(12*time.Minute + 30*time.Second)
		if logs, _ := filepath.Glob(filepath.Join(r.folder, "*.log")); len(logs) != keptRuns {
			t.Errorf("the logs are %q", logs)
		}
		text := r.want("get_task", args{"id": "t1"}, "12 of 12 runs failed", "t1-8.log", "| started 00:12:00")
		if got := strings.Count(text, "Earlier: "); got != keptRuns-1 {
			t.Errorf("%d earlier runs in %s", got, text)
		}
		r.wantStates(r.Unreported())

		for range listedEnded + 1 {
			r.add("0s")
			synctest.Wait()
		}
		if list := r.List(); len(list) != listedEnded+1 || list[0].ID != "t1" || list[1].ID != "t3" {
			t.Errorf("the list is %v", list)
		}
	})
}

func TestCancel(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		tooltest.Want(t, r.Call("cancel_task", args{"id": "t1"}), true, "no background tasks")
		r.want("list_tasks", nil, "no background tasks")
		r.add("1h", "at", "now", "every", "2h")
		r.add("1s", "every", "2h")
		r.add("1h")
		r.add("1s", "at", "1h")
		pass(time.Minute)
		r.want("cancel_task", args{"id": "t1"}, "t1 canceled", "| started")
		r.want("cancel_task", args{"id": "t2"}, "t2 canceled")
		testkit.Must(t, errors.Join(r.Cancel("t3"), r.Cancel("t4")))
		r.wantCounts(0, 0)
		r.wantStates(r.Unreported(), "t3 canceled", "t4 canceled")
		tooltest.Want(t, r.Call("cancel_task", args{"id": "t1"}), true, "already over")
		tooltest.Want(t, r.Call("get_task", args{"id": "../t1"}), true, "the latest is t4")
		r.Close()
		r.open()
		r.Start()
		pass(5 * time.Hour)
		r.wantStarts()
		r.want("list_tasks", nil, "t1 canceled", "t2 canceled", "t3 canceled", "t4 canceled")
	})
}

func TestWaiting(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.options.Done = func(Task) {
			if untold := r.Unreported(); len(untold) > 0 {
				t.Errorf("%v was reported beside the call that waited for it", untold)
			}
		}
		start := time.Now()
		r.add("5m")
		r.want("get_task", args{"id": "t1", "wait": 60}, "t1 running (for 1m0s)", "| started")
		r.want("get_task", args{"id": "t1", "wait": 3600}, "t1 succeeded")
		r.want("get_task", args{"id": "t1", "wait": 3600}, "t1 succeeded")
		r.add("1m", "at", "1m")
		r.want("get_task", args{"id": "t2", "wait": 3600}, "t2 succeeded")
		if took := time.Since(start); took != 7*time.Minute {
			t.Errorf("waited for %v", took)
		}
		tooltest.Want(t, r.Call("get_task", args{"id": "t1", "wait": -1}), true, "seconds")
	})
}

func TestAnInterruptedWaitLeavesTheTask(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.add("5m")
		action, err := r.Prepare("get_task", args{"id": "t1", "wait": 3600})
		testkit.Must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := action.Run(ctx, r.ExecCtx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the wait ended with %v", err)
		}
		pass(5 * time.Minute)
		r.wantStates(r.Unreported(), "t1 succeeded")
	})
}

func TestWithoutStartTheModelIsToldWhatToExpect(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.open()
		r.want("spawn_background", args{"command": "1h"}, "get_task with wait")
		r.want("spawn_background", args{"command": "1s", "at": "1m"}, unarmed)
		start := time.Now()
		r.want("get_task", args{"id": "t2", "wait": 3600}, "t2 scheduled")
		if time.Since(start) > 0 {
			t.Error("waited for a run that cannot come")
		}
		pass(2 * time.Hour)
		r.wantStates(r.finished(), "t1 succeeded")
	})
}

func TestNothingRunsThatCannotBeSaved(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.add("1s", "every", "10m")
		testkit.Must(t, errors.Join(os.RemoveAll(r.folder), os.WriteFile(r.folder, nil, 0o600)))
		tooltest.Want(t, r.Call("spawn_background", args{"command": "1s"}), true, "saving the task")
		pass(11 * time.Minute)
		if len(r.launched()) > 0 {
			t.Errorf("%v ran", r.launched())
		}
		testkit.Must(t, os.Remove(r.folder))
		pass(10 * time.Minute)
		r.wantStates(r.finished(), "t1 failed", "t1 succeeded")
	})
}

func TestAFileThatCannotBeReadIsNamedAndKept(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2, "data": []}`: "upgrade agent",
		`{"version": 1, "da`:         "damaged",
		``:                           "remove it",
	} {
		r := newRig(t)
		path := r.Put(filepath.Join(r.folder, "t1.json"), content)
		if _, err := Open(r.settings()); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) || r.Get(path) != content {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
