package secretfile

import (
	"strings"
	"testing"

	"agentrc/internal/pathglob"
)

func TestGlobsAgreeWithTheNames(t *testing.T) {
	for name := range strings.FieldsSeq(`.env .env.local .env~ prod.env .envrc .environment go.env .env.example example.env .env.dist.local
		.env.distant a.pem sample.key id_rsa id_rsa.pub id_ed25519_work id_card id_x.key .netrc main.go key`) {
		secret := false
		for _, g := range Globs() {
			glob, err := pathglob.Compile(g.Glob)
			if err != nil {
				t.Fatal(err)
			}
			if glob.Match(name) {
				secret = g.Secret
			}
		}
		if secret != IsName(name) {
			t.Errorf("%s: the globs say %v", name, secret)
		}
	}
}
