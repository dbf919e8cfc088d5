package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentrc/agent/config"
	"agentrc/internal/text"
	"agentrc/permissions"
)

func describeMode(mode permissions.Mode) string {
	switch mode {
	case permissions.ModeEdit:
		return "edits in the workspace are free; commands ask"
	case permissions.ModeAuto:
		return "edits and sandboxed commands are free"
	case permissions.ModePlan:
		return "only reads, until you approve a plan"
	case permissions.ModeRead:
		return "only reads"
	default:
		return "edits and commands ask"
	}
}

// ModeOffer is a mode that a front end can offer.
type ModeOffer struct {
	Mode  permissions.Mode
	About string
	// Problem says why it does not work here, if it does not.
	Problem error
}

// Modes lists the permission modes.
func (a *App) Modes() []ModeOffer {
	var offers []ModeOffer
	for _, mode := range permissions.Modes() {
		offers = append(offers, ModeOffer{mode, describeMode(mode), a.checkMode(mode)})
	}
	return offers
}

func (a *App) announceMode() {
	mode := a.Agent().Mode()
	a.notice("Mode: %s (%s).", mode, describeMode(mode))
}

// NextMode steps to the following mode that works here.
func (a *App) NextMode() {
	modes := permissions.Modes()
	next := (slices.Index(modes, a.Agent().Mode()) + 1) % len(modes)
	if a.checkMode(modes[next]) != nil {
		next++
	}
	a.Agent().SetMode(modes[next])
}

func (a *App) planCommand(context.Context, string) error {
	if current := a.Agent(); current.Mode() == permissions.ModePlan {
		current.LeavePlan()
	} else {
		current.SetMode(permissions.ModePlan)
	}
	a.announceMode()
	return nil
}

// checkValue tries a typed value against the table of options.
func checkValue(command, option, value string) error {
	return Usage(config.New().Set(config.Setting{Name: option, Value: text.JSON(value), Source: command}))
}

func (a *App) modeCommand(_ context.Context, name string) error {
	if name == "" {
		var rows [][]string
		for _, mode := range permissions.Modes() {
			rows = append(rows, []string{marked(string(mode), mode == a.Agent().Mode()), describeMode(mode)})
		}
		a.ui.Print(table(a.ui.Width(), rows))
		return nil
	}
	if err := checkValue("/mode", "mode", name); err != nil {
		return err
	}
	if err := a.checkMode(permissions.Mode(name)); err != nil {
		return err
	}
	a.Agent().SetMode(permissions.Mode(name))
	a.announceMode()
	return nil
}

func marked(item string, current bool) string {
	if current {
		return item + " (current)"
	}
	return item
}

func (a *App) permissionsCommand(ctx context.Context, args string) error {
	forSession, forProject := a.Agent().Grants()
	grants := slices.Concat(forSession, forProject)
	items := make([]string, len(grants))
	for i, grant := range grants {
		scope := "this session"
		if i >= len(forSession) {
			scope = "this project"
		}
		items[i] = fmt.Sprintf("%d. %s, for %s", i+1, grant, scope)
	}
	verb, number, _ := strings.Cut(args, " ")
	switch {
	case verb != "" && verb != "revoke":
		return usagef("use /permissions, or /permissions revoke [N]")
	case len(grants) == 0:
		a.ui.Print(`You have granted nothing at a prompt. "agent check" lists the configured rules.`)
		return nil
	case verb == "":
		a.ui.Print("Allowed without a prompt (/permissions revoke N takes one back):\n  " + strings.Join(items, "\n  "))
		return nil
	}
	picked, err := strconv.Atoi(strings.TrimSpace(number))
	if picked--; number == "" {
		picked, err = a.ui.Pick(ctx, "Revoke a grant", items)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	if err != nil || picked < 0 || picked >= len(grants) {
		return usagef("give a number from 1 to %d, as /permissions lists them", len(grants))
	}
	if err := a.Agent().Revoke(grants[picked]); err != nil {
		return err
	}
	a.notice("Revoked %s.", grants[picked])
	return nil
}
