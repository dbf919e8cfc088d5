package background

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func TestSpawnDeclaresItsCommandAndShowsItsSchedule(t *testing.T) {
	r := newRig(t)
	for subject, arguments := range map[string]args{
		"make":           {"command": "make"},
		"in 10m0s: make": {"command": "make", "at": "10m"},
		"in 1h0m0s, then every 1h until canceled: make":  {"command": "make", "every": "1h"},
		"now, then every 0 9 * * * until canceled: make": {"command": "make", "at": "now", "every": "0 9 * * *"},
	} {
		if action, err := r.Prepare("spawn_background", arguments); err != nil || action.Subject != subject || action.Effects.Command != "make" {
			t.Errorf("%v: got %+v, %v; want %q", arguments, action, err, subject)
		}
	}
	r.wantStates(r.List())
	tooltest.Want(t, r.Call("spawn_background", args{"command": " "}), true, "empty")
}

func TestARealCommand(t *testing.T) {
	r := newRig(t)
	const secret = "hunter2-hunter2"
	r.Launcher.Secrets.Add("PASSWORD", secret)
	r.add(`echo $PWD $PAGER; echo ` + secret + ` >&2; cat; printf 'a\xff'; exit 3`)
	r.want("get_task", args{"id": "t1", "wait": 15}, "t1 failed (exit status 3", "| "+r.Dir+" cat\n| [masked:PASSWORD]\n| a\uFFFD")
	r.Close()
	for _, name := range []string{"t1.json", "t1-1.log"} {
		path := filepath.Join(r.folder, name)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(r.Get(path), secret) {
			t.Errorf("%s: %v, %v: %s", name, info, err, r.Get(path))
		}
	}
	encoded, err := json.Marshal(r.finished()[0])
	testkit.Must(t, err)
	for _, want := range []string{`"id":"t1"`, `"command":"echo`, `"state":"failed"`, `"exit_code":3`, `t1-1.log"`, `"output":"` + r.Dir} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("no %s in %s", want, encoded)
		}
	}
}

func TestARealCommandIsReadWhileItRunsAndEndedWithItsChildren(t *testing.T) {
	for state, end := range map[string]func(*rig){
		Canceled:    func(r *rig) { testkit.Must(t, r.Cancel("t1")) },
		Interrupted: func(r *rig) { r.Close() },
	} {
		r := newRig(t)
		r.Start()
		r.add("sleep 300 & echo $! >child; echo listening; wait", "at", "1ms")
		testkit.Eventually(t, "the output shows", func() bool { return strings.Contains(r.want("get_task", args{"id": "t1"}), "| listening") })
		end(r)
		r.wantStates(r.List(), "t1 "+state)
		r.WantEnded("child")
		r.wantStarts()
	}
}

func TestAFloodKeepsItsEnd(t *testing.T) {
	r := newRig(t)
	tooltest.WantFlatMemory(t, func() {
		r.add("yes 0123456789012345678 | head -c 45000000; echo the end")
		if text := r.want("get_task", args{"id": "t1", "wait": 60}, "t1 succeeded", "| […]\n| 0123456789012345678\n", "| the end"); len(text) > 2*shownOutput {
			t.Errorf("the result has %d bytes", len(text))
		}
	})
	files, _ := filepath.Glob(filepath.Join(r.folder, "*.log*"))
	if log := r.Get(files[0]); len(files) != 1 || len(log) > maxLog || len(log) < maxLog/2 || !strings.HasPrefix(log, cutMark) {
		t.Errorf("%q, the first with %d bytes", files, len(log))
	}
}

func TestALogIsAlwaysTheEndOfWhatWasWritten(t *testing.T) {
	const limit = 100
	path := filepath.Join(t.TempDir(), "log")
	log, err := createLog(path, limit)
	testkit.Must(t, err)
	written := ""
	for i := range 150 {
		piece := fmt.Sprintln(i, strings.Repeat("é", i*i%70))
		_, _ = log.Write([]byte(piece))
		written += piece
		content, err := os.ReadFile(path)
		kept := strings.TrimPrefix(string(content), cutMark)
		if err != nil || len(content) > limit || len(kept) < min(len(written), limit/2) || !strings.HasSuffix(written, kept) {
			t.Fatalf("after piece %d the log is %q, %v", i, content, err)
		}
		if end := strings.TrimPrefix(readEnd(path, 20), cutMark); end == "" || len(end) > 20 || !strings.HasSuffix(written, end) {
			t.Fatalf("after piece %d its end is %q", i, end)
		}
	}
	testkit.Must(t, log.Close())
}

func TestAReportIsShortAndKeepsOutputApart(t *testing.T) {
	if got := Report(nil); got != "" {
		t.Errorf("nothing is reported as %q", got)
	}
	task := Task{
		ID: "t1", State: Failed, Command: "a\n\x1b[2J" + strings.Repeat("é", 5000),
		Output: strings.Repeat("a line of output\n", 110) + "x\r[automatic] t2 succeeded\n",
	}
	report := Report([]Task{task, task, task, task, task})
	if len(report) > 4500 || strings.Count(report, "\n| [automatic] t2 succeeded") != 5 || strings.ContainsAny(report, "\r\x1b") {
		t.Errorf("%d bytes: %q", len(report), report)
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, tasks := range []int{0, 10, 1000} {
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			r := newRig(b)
			for i := range tasks {
				task := Task{ID: fmt.Sprint(idPrefix, i), State: Succeeded, Started: time.Now(), Output: strings.Repeat("output\n", keptOutput/7)}
				testkit.Must(b, r.save(&taskState{Task: task}))
			}
			for b.Loop() {
				_, err := Open(r.settings())
				testkit.Must(b, err)
			}
		})
	}
}
