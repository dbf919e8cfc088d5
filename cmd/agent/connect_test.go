package main

import (
	"testing"
	"time"
)

func TestTypingOpensTheConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.repl()
	if opened := r.model.Connections(); opened > 0 {
		t.Fatalf("%d connections before a key was typed", opened)
	}
	c.Type("hel")
	for r.model.Connections() == 0 {
		time.Sleep(time.Millisecond)
	}
	if sent := len(r.model.Requests()); sent > 0 {
		t.Errorf("%d requests before the message was sent", sent)
	}
	c.say("lo", "done")
}
