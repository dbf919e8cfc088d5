package session_test

import (
	"testing"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/session"
)

func TestAMoveOfHeadIsKnownFromOldAndNewLogs(t *testing.T) {
	for _, c := range []struct {
		logged checkpoint.Record
		moved  bool
	}{
		{checkpoint.Record{MovedHead: true}, true},
		{checkpoint.Record{Uncovered: []string{"commits and other moves of git's HEAD"}}, true},
		{checkpoint.Record{Uncovered: []string{"very large files (a)", "commits and other moves of git's HEAD (sub)"}}, true},
		{checkpoint.Record{Uncovered: []string{"what git ignores (commits and other moves of git's HEAD)"}}, false},
	} {
		store := session.Store{Dir: t.TempDir()}
		log, _ := open(t, store, "s")
		save(t, log, event.CallEnd{Record: c.logged})
		_, past := open(t, store, "s")
		end := past.Events[len(past.Events)-1].Data.(event.CallEnd)
		turns := []session.Turn{{Record: end.Record}, {}}
		if got := session.Combined(turns).MovedHead; got != c.moved {
			t.Errorf("%+v: got %v", c.logged, got)
		}
	}
}
