package enforcement

import (
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/permissions"
)

func TestSecretVariablesAreMarkedOnlyInside(t *testing.T) {
	r := newRig(t)
	r.environ = append(r.environ, "AWS_SECRET_ACCESS_KEY=aws", "NPM_TOKEN=npm", "DB=pg://a:horse@db", "PLAIN=plain")
	r.box = r.newBox()
	r.launcher.Pass("NPM_TOKEN")
	testkit.NeedSandbox(t, r.box.Check())
	const line = `echo "$AWS_SECRET_ACCESS_KEY,$NPM_TOKEN,$DB,$PLAIN,$OPENAI_API_KEY"`
	for _, c := range []permissions.Confinement{permissions.Confined, permissions.ConfinedReadOnly} {
		r.equal(r.runIn(c, line).output, "[masked:AWS_SECRET_ACCESS_KEY],npm,[masked:DB],plain,\n")
	}
	r.fails("grep -as horse /proc/[0-9]*/environ")

	var out strings.Builder
	_, err := r.launcher.Run(t.Context(), proc.Job{Argv: proc.Shell(line), Stdout: &out})
	testkit.Must(t, err)
	r.equal(out.String(), "aws,npm,pg://a:horse@db,plain,\n")
}
