package main

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

func (r *rig) writeImage(name string) {
	var encoded bytes.Buffer
	testkit.Must(r, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2))))
	r.write(name, encoded.String())
}

func (r *rig) heard() string { return strings.Join(r.last().UserTexts, "\n") }

func TestMenusAppearAsYouType(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := newRig(t, says("read it"), says("no file"))
		r.write("shop/api/version_two/all_the_handlers/checkout.py", "one\ntwo\nthree\nfour\n")
		c := open(r)
		c.Type("/compa")
		c.shows("you> /compa\n   > /compact  Summarise")
		c.Type(termtest.Ctrl('c') + "/cw")
		c.shows("> /cwd")
		c.say("", "you> /cwd")

		c.Type("see @checko")
		c.shows("handlers/checkout.py")
		c.Type(termtest.Enter)
		c.shows("@shop/api")
		c.Type(termtest.Backspace + ":2-3")
		c.say("", "read it")
		r.wantIn(r.heard(), "two\n", "three")
		r.wantNotIn(r.heard(), "four")
		c.say("and @nowhere.txt", "no file")
		r.wantIn(c.Text(), "not attached")
	})
}

func TestANamedFileAsksOnlyIfItIsASecretOrWasPasted(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"), says("three"), says("four"))
	r.write("~/notes.txt", "my notes")
	r.write("~/diary.txt", "my diary")
	r.write("~/.ssh/config", "my hosts")
	testkit.Must(t, os.Symlink(r.path("~/diary.txt"), r.path("link.txt")))
	c := r.repl()
	c.say("see @~/notes.txt", "\none")
	c.Paste("they say: @~/diary.txt ")
	for _, turn := range [][2]string{{"", "\ntwo"}, {"@~/.ssh/config", "\nthree"}, {"@link.txt", "\nfour"}} {
		c.Type(turn[0] + termtest.Enter)
		c.answer("Read ", "n")
		c.WaitFor(turn[1])
		c.idle()
	}
	r.wantIn(r.heard(), "my notes")
	r.wantNotIn(r.heard(), "my diary", "my hosts")
}

func TestAPastedNameStillAsksWhenItIsRecalledInAnotherRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"))
	r.write("~/diary.txt", "my diary")
	c := r.repl()
	c.Paste("they say: @~/diary.txt ")
	c.Type(termtest.Enter)
	c.answer("Read ", "n")
	c.WaitFor("\none")
	c.idle()
	c.quit()

	c = r.repl()
	c.Type(termtest.Up + termtest.Enter)
	c.answer("Read ", "n")
	c.WaitFor("\ntwo")
	r.wantNotIn(r.heard(), "my diary")
}

func TestPastedProseThatStartsWithABangIsNotRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("one"), says("two"))
	c := r.repl()
	c.Paste("![shot](a.png) shows it")
	c.say("", "\none")
	c.Paste("!!! note\ntouch ran\n")
	c.say("", "\ntwo")
	c.Paste("!echo out$((6*7))\n")
	c.say("", "out42")
	r.wantIn(r.heard(), "![shot]", "touch ran")
	if r.exists("ran") {
		t.Error("a line of the paste was run")
	}
}

func TestImagesAreDroppedAndPasted(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := newRig(t, says("seen"))
		r.writeImage("~/a shot.png")
		r.write("~/bin/wl-paste", "#!/bin/sh\ncat ~/clipboard\n")
		temp := t.TempDir()
		r.env = append(r.env, "WAYLAND_DISPLAY=none", "TMPDIR="+temp, "PATH="+r.path("~/bin")+":"+os.Getenv("PATH"))
		c := open(r, "--mode", "edit")
		c.Type(termtest.Ctrl('v'))
		c.WaitFor("no image was pasted")
		r.writeImage("~/clipboard")
		c.Type(termtest.Ctrl('v'))
		c.shows("you> @")
		c.Paste("'" + r.path("~/a shot.png") + "' ")
		c.say("what is wrong", "seen")
		if count := strings.Count(string(r.last().Body), "data:image/png"); count != 2 {
			t.Errorf("%d images were sent:\n%s", count, c.Text())
		}
		c.quit()
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	})
}

func TestABangCommandGetsTheTerminal(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := newRig(t, says("noted"))
		r.write("ask", `#!/bin/sh
printf '\033[?1049hdrawn\033[?1049l'; stty size; printf 'name? '; read name </dev/tty; echo "hello $name"`)
		c := open(r)
		c.Type("!./ask" + termtest.Enter)
		c.shows("name?")
		c.say("Kim", "hello Kim")

		for _, key := range []string{termtest.Ctrl('c'), termtest.Esc} {
			c.Type("!echo waiting$((6*7)); sleep 1000" + termtest.Enter)
			c.awaits("waiting42")
			c.Type(key)
			c.idle()
		}
		c.Type("!echo wait; until test -e go-on; do sleep 0.02; done" + termtest.Enter)
		c.awaits("wait")
		c.Type("unread")
		c.awaits("unread")
		r.write("go-on", "")
		c.awaits("you> unread")
		c.say("", "noted")
		r.wantIn(r.heard(), "\n24 ", "hello Kim\n", "interrupted it")
		r.wantNotIn(r.heard(), "drawn")
		c.quit()
		if !c.Restored() {
			t.Error("the terminal was not restored")
		}
	})
}

func TestWhatABangCommandLeavesRunsOn(t *testing.T) {
	t.Parallel()
	for _, term := range []string{"xterm", "dumb"} {
		r := newRig(t)
		r.env = append(r.env, "TERM="+term)
		c := r.repl()
		c.say("!(until test -e go-on; do sleep 0.02; done; touch later) & echo be$((1))gun", "be1gun")
		r.write("go-on", "")
		testkit.Eventually(t, "it has gone on", func() bool { return r.exists("later") })
	}
}

func TestCtrlBSendsACommandToTheBackground(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := waitingRig(t, says("going on"), says("it has ended"))
		r.write("wait", waitingScript+"echo last words; exit 3\n")
		c := open(r)
		c.Type("go" + termtest.Enter)
		c.shows("live output")
		c.Type(termtest.Ctrl('b'))
		c.WaitFor("going on")
		r.wantIn(r.last().ToolResults[0], "live output", "runs on as task t1")
		c.idle()
		c.Type(termtest.Ctrl('b'))
		c.WaitFor("t1 running")
		r.write("go-on", "")
		c.WaitFor("it has ended")
		r.wantIn(r.heard(), "t1 failed (exit status 3", "| last words")
	})
}

func TestUpEditsAQueuedMessage(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		r := waitingRig(t, says("steered"))
		c := open(r)
		c.Type("go" + termtest.Enter)
		c.shows("live output")
		c.Type("use tabs" + termtest.Enter)
		c.shows(": use tabs")
		c.Type(termtest.Up)
		c.awaits("you> use tabs")
		c.Type(termtest.Ctrl('w') + "spaces" + termtest.Enter)
		c.shows(": use spaces")
		r.write("go-on", "")
		c.WaitFor("steered")
		r.wantText(r.heard(), "go\nuse spaces")
	})
}

func TestEscTwiceRunsRewind(t *testing.T) {
	atEachWidth(t, func(t *testing.T, open func(*rig, ...string) console) {
		c := open(newRig(t, says("answered")))
		c.say("a wrong turn", "answered")
		c.Type(termtest.Esc + termtest.Esc)
		c.shows("> a wrong turn  ")
		c.shows("f: fork")
	})
}
