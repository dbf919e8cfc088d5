package background

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"agentrc/internal/text"
)

const (
	// minInterval is also cron's. Each run may wake the model, which costs a request.
	minInterval = time.Minute
	// justPast is how old a time may be and still mean now: the model took a while to write it.
	justPast = time.Minute
)

// timing says when a task runs. The zero value is once, now.
type timing struct {
	// The first run is at a time if one is set, else after a delay, which counts from the approval.
	at    time.Time
	delay time.Duration
	every string
}

// parseTiming reads spawn_background's arguments. Clock times are in now's zone.
func parseTiming(at, every string, now time.Time) (timing, error) {
	at = strings.TrimSpace(at)
	t := timing{every: text.OneLine(every)}
	if t.every != "" {
		next, err := nextRun(t.every, now, now)
		if err != nil {
			return timing{}, err
		}
		if interval, isInterval := parseDuration(t.every); at == "" && isInterval {
			t.delay = interval
		} else if at == "" {
			t.at = next
		}
	}
	if at == "" || strings.EqualFold(at, "now") {
		return t, nil
	}
	var isDelay, isTime bool
	t.delay, isDelay = parseDuration(at)
	if !isDelay {
		t.at, isTime = parseTime(at, now)
	}
	switch {
	case !isDelay && !isTime:
		return timing{}, fmt.Errorf("at: cannot read %q; give a delay (10m), a local time (14:30) or RFC 3339 (%s)",
			at, now.Format(time.RFC3339))
	case t.delay < 0, isTime && t.at.Before(now.Add(-justPast)):
		return timing{}, fmt.Errorf("at: %s is in the past; it is now %s", at, now.Format(time.RFC3339))
	}
	return t, nil
}

func (t timing) first(now time.Time) time.Time {
	if t.at.IsZero() {
		return now.Add(t.delay)
	}
	return t.at
}

// String describes the timing. It is empty for a task that runs once, at once.
func (t timing) String() string {
	start := ""
	switch {
	case !t.at.IsZero():
		start = "at " + t.at.Local().Format(timeLayout)
	case t.delay > 0:
		start = "in " + t.delay.String()
	}
	switch {
	case t.every == "":
		return start
	case start == "":
		start = "now"
	}
	return fmt.Sprintf("%s, then every %s until canceled", start, t.every)
}

// parseDuration also knows whole days, as in 2d.
func parseDuration(text string) (time.Duration, bool) {
	days, found := strings.CutSuffix(text, "d")
	if found && len(days) <= len("9999") && strings.Trim(days, "0123456789") == "" {
		hours, err := time.ParseDuration(days + "h")
		return 24 * hours, err == nil
	}
	duration, err := time.ParseDuration(text)
	return duration, err == nil
}

func parseTime(text string, now time.Time) (time.Time, bool) {
	text = strings.ToUpper(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at, true
		}
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return fromWall(wall, now.Location()), true
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04", time.Kitchen, "3PM"} {
		if clock, err := time.Parse(layout, strings.Replace(text, " ", "", 1)); err == nil {
			wall := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
			if fromWall(wall, now.Location()).Before(now.Add(-justPast)) {
				wall = wall.AddDate(0, 0, 1)
			}
			return fromWall(wall, now.Location()), true
		}
	}
	return time.Time{}, false
}

// nextRun returns the first time after now in a series that had a run due at due, which is not after now.
func nextRun(every string, due, now time.Time) (time.Time, error) {
	if interval, isInterval := parseDuration(every); isInterval {
		if interval < minInterval {
			return time.Time{}, errors.New("every: the shortest interval is 1m; " +
				"to watch something more closely, loop in the command")
		}
		return now.Add(interval - now.Sub(due)%interval), nil
	}
	const hint = "give a duration (30m) or five cron fields (0 9 * * 1-5: minute, hour, day, month, weekday with Sunday 0)"
	// Counted here, since the library panics on a lone TZ=UTC.
	if len(strings.Split(every, " ")) != 5 {
		return time.Time{}, fmt.Errorf("every: cannot read %q; %s", every, hint)
	}
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(every)
	if err != nil {
		return time.Time{}, fmt.Errorf("every: %w; %s", err, hint)
	}
	next := nextByCron(schedule, strings.Split(every, " ")[1] == "*", now)
	if next.IsZero() {
		return next, fmt.Errorf("every: %q names no time in the next five years", every)
	}
	return next, nil
}

// nextByCron finds set hours on the wall clock. Left to itself, the library
// skips a daily run when summer time begins and doubles one when it ends.
func nextByCron(schedule cron.Schedule, hourly bool, now time.Time) time.Time {
	if hourly {
		return schedule.Next(now)
	}
	for wall := schedule.Next(toWall(now)); !wall.IsZero(); wall = schedule.Next(wall) {
		if next := fromWall(wall, now.Location()); next.After(now) {
			return next
		}
	}
	return time.Time{}
}

// toWall returns what the clock shows at t, as a time in UTC.
func toWall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// fromWall undoes toWall. A time that the clock jumps over is moved later by the jump.
func fromWall(wall time.Time, zone *time.Location) time.Time {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
	return t.Add(max(0, wall.Sub(toWall(t))))
}
