package config

import (
	"testing"
	"testing/synctest"

	"agentrc/agent/llm/providers"
	"agentrc/permissions"
)

func TestAModeThatIsPassedThroughTakesNoEffect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live := NewLive(New(), providers.ModelRef{})
		live.ProposeMode(permissions.ModeAuto)
		judged := make(chan permissions.Mode, 1)
		go func() {
			live.Child("", providers.ModelRef{}, "").AwaitMode(t.Context())
			judged <- live.Mode()
		}()
		synctest.Wait()
		if live.Mode() != permissions.ModeAsk || live.ShownMode() != permissions.ModeAuto {
			t.Errorf("the mode is %s, and %s shows", live.Mode(), live.ShownMode())
		}
		live.ProposeMode(permissions.ModePlan)
		live.SettleMode()
		if mode := <-judged; mode != permissions.ModePlan {
			t.Errorf("a call was judged in %s mode", mode)
		}
	})
}

func TestPlanModeLeadsBackToTheModeThatWasMeant(t *testing.T) {
	for _, confirmed := range []bool{false, true} {
		live, want := NewLive(New(), providers.ModelRef{}), permissions.ModeAsk
		for _, mode := range []permissions.Mode{permissions.ModeEdit, permissions.ModeAuto, permissions.ModePlan} {
			live.ProposeMode(mode)
			live.SettleMode()
			if confirmed {
				live.ConfirmMode()
				want = permissions.ModeAuto
			}
		}
		if got := live.ModeAfterPlan(); got != want {
			t.Errorf("confirmed: %v; got %s, want %s", confirmed, got, want)
		}
	}
}
