package background

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // the machine may have no zones

	"agentrc/internal/testkit"
)

func inZone(t *testing.T, zone, text string) time.Time {
	location, err := time.LoadLocation(zone)
	testkit.Must(t, err)
	at, err := time.Parse(time.RFC3339, text)
	testkit.Must(t, err)
	return at.In(location)
}

func TestTheFirstRun(t *testing.T) {
	// The Saturday before summer time begins.
	now := inZone(t, "America/New_York", "2026-03-07T12:00:30-05:00")
	for _, c := range []struct{ at, every, want string }{
		{"", "", "03-07 12:00:30"},
		{" 1h30m ", "", "03-07 13:30:30"},
		{"2d", "", "03-09 13:00:30"},
		{"14:30", "", "03-07 14:30:00"},
		{"2:30 pm", "", "03-07 14:30:00"},
		{"3pm", "", "03-07 15:00:00"},
		{"12:00", "", "03-07 12:00:00"},
		{"9:00", "", "03-08 09:00:00"},
		{"02:30", "", "03-08 03:30:00"},
		{"2026-03-09 08:15", "", "03-09 08:15:00"},
		{"2026-03-09T08:15:20", "", "03-09 08:15:20"},
		{"2026-03-07T18:00:00Z", "", "03-07 13:00:00"},
		{"2026-03-07 19:00+01:00", "", "03-07 13:00:00"},
		{"", "1d", "03-08 13:00:30"},
		{"", " 0  9\t* * MON-fri ", "03-09 09:00:00"},
		{"5m", "0 9 * * *", "03-07 12:05:30"},
		{"Now", "1h", "03-07 12:00:30"},
	} {
		when, err := parseTiming(c.at, c.every, now)
		if got := when.first(now).In(now.Location()).Format("01-02 15:04:05"); err != nil || got != c.want {
			t.Errorf("at %q every %q: got %s, %v; want %s", c.at, c.every, got, err, c.want)
		}
	}
}

func TestBadTimes(t *testing.T) {
	now := inZone(t, "UTC", "2026-03-07T12:00:00Z")
	for _, c := range []struct{ at, every, want string }{
		{"tomorrow", "", "give a delay"},
		{"10", "", "give a delay"},
		{"25:00", "", "give a delay"},
		{"1h2d", "", "give a delay"},
		{"999999d", "", "give a delay"},
		{"-5m", "", "in the past"},
		{"2025-03-07T12:00:00Z", "", "it is now 2026-03-07T12:00:00Z"},
		{"0001-01-01T00:00:00Z", "", "in the past"},
		{"", "59s", "shortest"},
		{"", "0", "shortest"},
		{"", "-1h", "shortest"},
		{"", "TZ=UTC", "five cron fields"},
		{"", "TZ=UTC\t0\t9\t*\t*", "five cron fields"},
		{"", "@every 1s", "five cron fields"},
		{"", "* * * * * *", "five cron fields"},
		{"", "0 9 * * 7", "Sunday 0"},
		{"1m", "0 0 30 2 *", "no time"},
	} {
		if _, err := parseTiming(c.at, c.every, now); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("at %q every %q: got %v, want %q", c.at, c.every, err, c.want)
		}
	}
}

func TestCronThroughAYearOfClockChanges(t *testing.T) {
	for _, zone := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"} {
		for every, want := range map[string]int{"30 1 * * *": 365, "30 2 * * *": 365, "10 0 * * *": 365, "30 23 * * *": 365, "*/30 * * * *": 365 * 48} {
			now := inZone(t, zone, "2026-01-01T12:05:00Z")
			runs := -1
			for end := now.AddDate(1, 0, 0); now.Before(end); runs++ {
				next, err := nextRun(every, now, now)
				if err != nil || !next.After(now) {
					t.Fatalf("%s in %s: after %v comes %v, %v", every, zone, now, next, err)
				}
				now = next
			}
			if runs != want {
				t.Errorf("%s in %s: %d runs, want %d", every, zone, runs, want)
			}
		}
	}
}

func TestAnAcceptedScheduleKeepsToTheFloor(t *testing.T) {
	fields := []string{"*", "*", "*", "0", "1", "5", "31", "*/7", "1-3", "2,4", "?", "mon", "TZ=UTC", "CRON_TZ=", "@daily", "1m", "-", "*/0"}
	now, accepted := inZone(t, "Europe/Berlin", "2026-10-24T23:59:00Z"), 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		every := ""
		for range []int{1, 5, 5, 5, 6}[r.IntN(5)] {
			every += fields[r.IntN(len(fields))] + []string{" ", "\t"}[r.IntN(2)]
		}
		when, err := parseTiming("", every, now)
		if err != nil {
			continue
		}
		accepted++
		first := when.first(now)
		if second, err := nextRun(when.every, first, first); err != nil || !first.After(now) || second.Sub(first) < minInterval {
			t.Fatalf("seed %d: %q runs at %v and %v, %v", seed, every, first, second, err)
		}
	}
	if accepted < 50 {
		t.Errorf("only %d were accepted", accepted)
	}
}
