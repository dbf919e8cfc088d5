package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/agent/event"
	"agentrc/agent/llm/llmtest"
	"agentrc/agent/session"
	"agentrc/internal/testkit"
)

// Ten sessions are each killed 20 times. Every run resumes the session, and is
// checked once it has started, and again when it is dead.
func TestTwoHundredKills(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			k := newKiller(t, seed)
			aims := []string{"turn", "edit", "compaction", "undo"}
			for kills := 0; kills < 20; {
				if k.round > 400 {
					t.Fatalf("only %d kills fell within a run", kills)
				}
				if k.play(aims[(kills+int(seed))%len(aims)]) {
					kills++
				}
			}
			k.run("turn", false)
			k.wantEnded(k.children())
			t.Logf("%d runs; %d began by putting files back", k.round, k.putBack)
		})
	}
}

// killer plays one session. The turn of round N runs `./mark N`, and then takes
// all files to generation N with one patch.
type killer struct {
	*rig
	random          *rand.Rand
	round, putBack  int
	earlierRequests int
	// window is, for each aim, the time within which the kill comes.
	window map[string]time.Duration

	log    string
	events []event.Event
	// possible are the generations that the files may have after a start, and generation the one that they had.
	possible   []int
	generation int
	// undoable and redoable hold the generations to which those commands lead.
	undoable, redoable []int
}

func newKiller(t *testing.T, seed uint64) *killer {
	k := &killer{rig: newRigWith(t, llmtest.StartFunc(playRound)), random: rand.New(rand.NewPCG(seed, 0)), possible: []int{0}}
	for name, content := range generation(0) {
		k.write(name, content)
	}
	k.write("~/mark", "#!/bin/sh\nsleep 60 &\necho $1 $! >>~/marks\n")
	k.write("~/.agentrc.lua", fmt.Sprintf(`allow_commands "mark *"; set { mode = "edit" }; on("session_start", function() print %q end)`, started))
	k.env = append(k.env, "PATH="+k.home+":"+os.Getenv("PATH"))
	began := time.Now()
	k.run("turn", false)
	whole := time.Since(began)
	k.window = map[string]time.Duration{"turn": whole / 2, "edit": whole / 10, "compaction": whole / 25, "undo": whole / 25}
	return k
}

const started = "it has started"

// generation returns files whose lengths change too, so that a mix of two shows.
func generation(n int) map[string]string {
	files := map[string]string{fmt.Sprintf("new/%d/file", n): fmt.Sprintln(n)}
	if n == 0 {
		files["new/0/long"] = "0\n" + strings.Repeat("=", 3*os.Getpagesize()) + "\n" // so that an undo needs room
	}
	for i := range 6 {
		files[fmt.Sprintf("%c/%d", 'a'+i/2, i)] = fmt.Sprintf("%d\n%s\n", n, strings.Repeat("=", 1+n*37%200))
	}
	return files
}

// patchBetween gives a unified diff from one set of files to another.
func patchBetween(from, to map[string]string) string {
	side := func(files map[string]string, name, folder, sign string) (header, span, lines string) {
		if files[name] == "" {
			return "/dev/null", "0,0", ""
		}
		for line := range strings.Lines(files[name]) {
			lines += sign + line
		}
		return folder + name, fmt.Sprint("1,", strings.Count(lines, "\n")), lines
	}
	all, patch := maps.Clone(from), strings.Builder{}
	maps.Copy(all, to)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		oldName, oldSpan, removed := side(from, name, "a/", "-")
		newName, newSpan, added := side(to, name, "b/", "+")
		fmt.Fprintf(&patch, "--- %s\n+++ %s\n@@ -%s +%s @@\n%s%s", oldName, newName, oldSpan, newSpan, removed, added)
	}
	return patch.String()
}

// playRound keeps no state, since a dead agent's request may arrive late.
func playRound(request *llmtest.Request) llmtest.Step {
	round, from := roundOf(request)
	switch {
	case round == 0:
		return llmtest.Step{Text: "The notes so far.", Chunk: 2}
	case !bytes.Contains(request.Body, fmt.Appendf(nil, "mark %d x", round)):
		return shell(fmt.Sprintf("mark %d x", round))
	case !bytes.Contains(request.Body, fmt.Appendf(nil, "+++ b/new/%d/file", round)):
		return call("apply_patch", "patch", patchBetween(generation(from), generation(round)))
	default:
		return says("done")
	}
}

// roundOf gives zero for the request of a compaction.
func roundOf(request *llmtest.Request) (round, from int) {
	if said := strings.Join(request.UserTexts, "\n"); !isAside(request) {
		_, _ = fmt.Sscanf(said[strings.LastIndex(said, "round "):], "round %d from %d", &round, &from)
	}
	return round, from
}

// play reports whether the kill came before the run's end.
func (k *killer) play(aim string) bool {
	var conversation session.Conversation
	for _, ev := range k.events {
		conversation.Apply(ev.Data)
	}
	hasReply := len(conversation.Messages) > 3
	if aim == "compaction" && !hasReply || aim == "undo" && len(k.redoable) == 0 && !k.lastTurnChangedFiles() {
		k.run("turn", false)
	}
	killed := k.run(aim, true)
	// The window follows the machine's speed.
	if killed {
		k.window[aim] += k.window[aim] / 8
	} else {
		k.window[aim] /= 2
	}
	return killed
}

func (k *killer) lastTurnChangedFiles() bool {
	return len(k.undoable) > 0 && !slices.Contains(k.possible, k.undoable[len(k.undoable)-1])
}

func (k *killer) run(aim string, kill bool) (killed bool) {
	k.round, k.earlierRequests = k.round+1, len(k.model.Requests())
	prompt := map[string]string{"compaction": "/compact", "undo": "/undo"}[aim]
	if aim == "undo" && len(k.redoable) > 0 {
		prompt = "/redo"
	}
	cmd := k.command("--session", "s", "-p", prompt)
	stdin, err := cmd.StdinPipe()
	testkit.Must(k, err)
	stderr, err := cmd.StderrPipe()
	testkit.Must(k, err)
	k.start(cmd)

	// It now waits for the end of stdin.
	said, lines := "", bufio.NewReader(stderr)
	for !strings.Contains(said, started) {
		line, err := lines.ReadString('\n')
		if said += line; err != nil {
			k.Fatalf("round %d does not start: %s", k.round, said)
		}
	}
	k.putBack += strings.Count(said, "Put back")
	k.wantOneGeneration(said)
	if prompt == "" {
		fmt.Fprintf(stdin, "round %d from %d", k.round, k.generation)
	}
	testkit.Must(k, stdin.Close())

	ended := make(chan struct{})
	go func() {
		rest, _ := io.ReadAll(lines)
		said += string(rest)
		close(ended)
	}()
	if kill {
		k.awaitMoment(aim, ended)
		_ = cmd.Process.Kill()
	}
	<-ended
	_ = cmd.Wait()
	if status := cmd.ProcessState.ExitCode(); status > 0 {
		k.Fatalf("round %d, %q: status %d: %s", k.round, prompt, status, said)
	}
	k.wantWholeFiles()
	k.wantRecords(said)
	return !cmd.ProcessState.Exited()
}

// awaitMoment aims half the kills in an edit or an undo at the short time in which the files are replaced.
func (k *killer) awaitMoment(aim string, ended chan struct{}) {
	poll := func(every time.Duration, reached func() bool) {
		for !reached() {
			select {
			case <-ended:
				return
			default:
				pause(every)
			}
		}
	}
	share, inTheMidst, name := k.random.Float64(), k.random.IntN(2) == 0, []string{"a/0", "a/1", "b/2"}[k.random.IntN(3)]
	if aim == "edit" {
		poll(time.Millisecond, func() bool { return k.requests() >= 2 })
	}
	if old := generation(k.generation)[name]; inTheMidst && (aim == "edit" || aim == "undo") {
		poll(100*time.Microsecond, func() bool { return k.read(name) != old })
	} else {
		pause(time.Duration(share * float64(k.window[aim])))
	}
}

// pause is finer than time.Sleep, which takes a millisecond or more.
func pause(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); {
		_, _ = unix.Select(0, nil, nil, nil, new(unix.NsecToTimeval(max(0, time.Until(end).Nanoseconds()))))
	}
}

// requests counts those of this round's turn.
func (k *killer) requests() (n int) {
	for _, request := range k.model.Requests()[k.earlierRequests:] {
		if round, _ := roundOf(request); round == k.round {
			n++
		}
	}
	return n
}

func (k *killer) wantWholeFiles() {
	for name, content := range k.tree(".") {
		first, _, _ := strings.Cut(content, "\n")
		if n, _ := strconv.Atoi(first); !strings.Contains(name, ".agent-") && content != generation(n)[name] {
			k.Fatalf("round %d left %s half written: %q", k.round, name, content)
		}
	}
}

func (k *killer) wantOneGeneration(said string) {
	files := k.tree(".")
	i := slices.IndexFunc(k.possible, func(n int) bool { return maps.Equal(files, generation(n)) })
	if i < 0 {
		k.Fatalf("after round %d the files are not those of a generation in %v: %q\n%s", k.round-1, k.possible, files, said)
	}
	k.generation = k.possible[i]
}

// wantRecords checks that the log has only grown, and holds all that was seen to happen.
// It works out from the new records which generation the files must have.
func (k *killer) wantRecords(said string) {
	past, err := session.Store{Dir: k.path(dataDir + "sessions")}.Read("s")
	testkit.Must(k, err)
	log := k.read(sessionLog)
	if !strings.HasPrefix(log, k.log) {
		k.Fatalf("round %d changed what the log held", k.round)
	}
	k.possible = []int{k.generation}
	logged := map[string]int{}
	for i, ev := range past.Events[len(k.events):] {
		if ev.Seq != len(k.events)+i+1 {
			k.Fatalf("round %d: record %d follows %d", k.round, ev.Seq, len(k.events)+i)
		}
		logged[k.follow(ev.Data)]++
	}
	k.log, k.events = log, past.Events

	requests := k.requests()
	for record, seen := range map[string]int{
		"prompt": min(requests, 1), "reply": requests - 1, "result": requests - 1,
		"mark":       strings.Count("\n"+k.read("~/marks"), fmt.Sprintf("\n%d ", k.round)),
		"compaction": strings.Count(said, "Compacted"), "undo": strings.Count(said, "do is done"),
	} {
		if logged[record] < seen {
			k.Fatalf("round %d: the log has %d of %q, but %d were seen: %s", k.round, logged[record], record, seen, said)
		}
	}
}

// follow takes in a record, and names it.
func (k *killer) follow(payload event.Payload) string {
	move := func(from, to *[]int) string {
		last := len(*from) - 1
		k.possible, *from, *to = []int{(*from)[last]}, (*from)[:last], append(*to, k.generation)
		return "undo"
	}
	switch record := payload.(type) {
	case event.Prompt:
		k.undoable, k.redoable = append(k.undoable, k.generation), nil
		return "prompt"
	case event.Reply:
		return "reply"
	case event.CallStart:
		if record.Name == "execute_command" {
			return "mark"
		}
		k.possible = append(k.possible, k.round)
	case event.CallEnd:
		if record.Status != event.Unknown && record.Status != event.Skipped && record.Result.Failed {
			k.Fatalf("round %d: %s", k.round, record.Result.Text)
		}
		if record.Status != event.Ran {
			break
		}
		if record.Name == "apply_patch" {
			k.possible = []int{k.round}
		}
		return "result"
	case event.Compacted:
		k.redoable = nil
		return "compaction"
	case event.Undone:
		return move(&k.undoable, &k.redoable)
	case event.Redone:
		return move(&k.redoable, &k.undoable)
	}
	return ""
}

// children returns what the commands left running, and checks that none ran twice.
func (k *killer) children() map[int]string {
	children, ran := map[int]string{}, map[int]bool{}
	for line := range strings.Lines(k.read("~/marks")) {
		var round, pid int
		if _, err := fmt.Sscan(line, &round, &pid); err != nil || ran[round] {
			k.Errorf("the command of round %d ran twice, or wrote %q", round, line)
		}
		ran[round], children[pid] = true, fmt.Sprint("command of round ", round)
	}
	return children
}
