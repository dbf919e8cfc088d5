package main

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"agentrc/internal/testkit"
)

// actionsRunner runs the jobs of a GitHub Actions workflow. The scripts run as they are written;
// the actions that they use, and the build, are acted out.
type actionsRunner struct {
	*rig
	workflow struct {
		Permissions, Env map[string]string
		Jobs             map[string]struct {
			Permissions map[string]string
			Steps       []actionsStep
		}
	}
	// values holds what each expression comes to.
	values map[string]string
}

type actionsStep struct {
	Uses, Run, If string
	Dir           string `yaml:"working-directory"`
	With, Env     map[string]string
}

// fakeGo stands in for go build -o FILE PACKAGE.
const fakeGo = `#!/bin/sh
test -d "$4" && ln -s "$(command -v agent)" "$3"
`

const actionsKey = "sk-ant-0123456789-for-the-test"

func newActionsRunner(r *rig, path string, values map[string]string) *actionsRunner {
	run := &actionsRunner{rig: r, values: map[string]string{
		"vars.AGENT_REPOSITORY": "acme/agent", "vars.AGENT_REF": "v1", "secrets.ANTHROPIC_API_KEY": actionsKey, "github.token": "the-token",
	}}
	maps.Copy(run.values, values)
	source, err := os.ReadFile(path)
	testkit.Must(r, err)
	testkit.Must(r, yaml.Unmarshal(source, &run.workflow))
	if run.workflow.Permissions == nil || len(run.workflow.Permissions) > 0 {
		r.Error("the workflow does not begin with no permissions")
	}
	r.write("~/bin/go", fakeGo)
	r.write("~/bin/sudo", "#!/bin/sh\necho \"$@\" >>~/as-root\n")
	return run
}

func (a *actionsRunner) expand(text string) string {
	return regexp.MustCompile(`\$\{\{.*?}}`).ReplaceAllStringFunc(text, func(expression string) string {
		value, known := a.values[strings.Trim(expression, "${} ")]
		if !known {
			a.Fatalf("no value for %s", expression)
		}
		return value
	})
}

// job runs one in a fresh folder, which it returns with what the steps printed.
func (a *actionsRunner) job(name string) (dir, log string, ok bool) {
	dir, temp, ok := a.TempDir(), a.TempDir(), true
	for _, step := range a.workflow.Jobs[name].Steps {
		if strings.Contains(step.Run, "${{") {
			a.Errorf("an expression is pasted into a script:\n%s", step.Run)
		}
		if !ok && !strings.Contains(step.If, "!cancelled()") {
			continue
		}
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", cmp.Or(step.Run, a.actOut(step)))
		cmd.Dir = filepath.Join(dir, step.Dir)
		cmd.Env = append(slices.Clone(a.env), "PATH="+a.path("~/bin")+":"+os.Getenv("PATH"), "RUNNER_TEMP="+temp, "PROJECT="+a.project, "EXAMPLES="+a.example(""),
			"GITHUB_REPOSITORY=acme/project", "GITHUB_OUTPUT="+dir+"/outputs", "GITHUB_STEP_SUMMARY="+dir+"/summary")
		for _, variables := range []map[string]string{a.workflow.Env, step.Env} {
			for name, value := range variables {
				cmd.Env = append(cmd.Env, name+"="+a.expand(value))
			}
		}
		for name, value := range step.With {
			cmd.Env = append(cmd.Env, "with_"+name+"="+a.expand(value))
		}
		output, err := cmd.CombinedOutput()
		log, ok = log+string(output), ok && err == nil
	}
	return dir, log, ok
}

func (a *actionsRunner) mustJob(name string) (dir, log string) {
	a.Helper()
	dir, log, ok := a.job(name)
	if !ok {
		a.Fatalf("the job %s failed:\n%s", name, log)
	}
	return dir, log
}

// actOut returns a script that does what a step's action would.
func (a *actionsRunner) actOut(step actionsStep) string {
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "actions/checkout":
		if step.With["persist-credentials"] != "false" {
			a.Error("a checkout keeps its credentials")
		}
		if step.With["repository"] != "" {
			return `mkdir -p "$with_path/cmd/agent" && cp -R "$EXAMPLES" "$with_path/examples"`
		}
		return `git clone -q "$PROJECT" "$with_path" && git -C "$with_path" checkout -q "${with_ref:-HEAD}"`
	case "actions/upload-artifact":
		return `mkdir -p ~/artifacts/$with_name && cp $with_path ~/artifacts/$with_name`
	case "actions/download-artifact":
		return `cp ~/artifacts/$with_name$with_pattern/* .`
	case "actions/setup-go", "":
		return "true"
	default:
		a.Fatalf("%s cannot be acted out", step.Uses)
		return ""
	}
}
