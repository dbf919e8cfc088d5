//go:build interop

package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestActionlintPassesTheExampleWorkflows(t *testing.T) {
	// Without shellcheck, actionlint passes over the scripts in silence.
	if _, err := exec.LookPath("shellcheck"); err != nil {
		t.Fatal(err)
	}
	r := newRig(t)
	if output, err := exec.Command("actionlint", r.example("github/review.yml"), r.example("github/swebench.yml"), "../../.github/workflows/ci.yml").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	r.write("bad.yml", strings.Replace(readDoc(t, "examples/github/review.yml"), `"$NUMBER"`, `$NUMBER ${{ github.event.pull_request.title }}`, 1))
	output, _ := exec.Command("actionlint", r.path("bad.yml")).CombinedOutput()
	r.wantIn(string(output), "potentially untrusted", "SC2086")
}
