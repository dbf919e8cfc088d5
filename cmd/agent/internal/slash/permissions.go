package slash

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
)

func permissionsCommand(ctx context.Context, h *host.Host, args string) error {
	granted := h.Agent().Gate().Policy.Grants
	forSession, forProject := granted.List()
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
		return frontend.Usagef("use /permissions, or /permissions revoke [N]")
	case len(grants) == 0:
		h.User.Print(`You have granted nothing at a prompt. "agent check" lists the configured rules.`)
		return nil
	case verb == "":
		h.User.Print("Allowed without a prompt (/permissions revoke N takes one back):\n  " + strings.Join(items, "\n  "))
		return nil
	}
	picked, err := strconv.Atoi(strings.TrimSpace(number))
	picked-- // the list counts from 1
	if number == "" {
		picked, err = h.User.Pick(ctx, "Revoke a grant", items)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	if err != nil || picked < 0 || picked >= len(grants) {
		return frontend.Usagef("give a number from 1 to %d, as /permissions lists them", len(grants))
	}
	if err := granted.Revoke(grants[picked]); err != nil {
		return err
	}
	h.User.Notifyf("Revoked %s.", grants[picked])
	return nil
}
