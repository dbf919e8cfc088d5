package event

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowWorkIsAnnounced(t *testing.T) {
	for took, want := range map[time.Duration][]Payload{
		99 * time.Millisecond:  nil,
		101 * time.Millisecond: {Activity{Text: "digging"}, Activity{}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var shown []Payload
			done := Announce("digging", func(payload Payload) { shown = append(shown, payload) })
			time.Sleep(took)
			done()
			time.Sleep(time.Second)
			if !slices.Equal(shown, want) {
				t.Errorf("work of %v showed %v, want %v", took, shown, want)
			}
		})
	}
}
