package enforcement

import (
	"strings"
	"testing"
)

func TestDotenvKeepsItsPlainSettings(t *testing.T) {
	r := newRepository(t, `put .env.defaults; put .env.ci TOKEN=public; put .env.edited A=1; put .env.crypt A=1
		put .gitattributes '.env.crypt filter=crypt'`)
	r.rules.DenyDirs = r.paths("denied.env")
	r.user(`for f in .env .env.edited .env.crypt denied.env ~/vault; do printf 'DB=scratch\nTOKEN=%s\n' $SECRET > $f; done; ln -s ~/vault linked.env`)
	r.equal(r.works("cat .env.ci; ls .env"), "TOKEN=public\n.env\n")
	got := r.run(`. ./.env; echo "$DB $TOKEN"`)
	r.equal(got.output, "scratch [masked:TOKEN]\n")
	if !strings.Contains(got.Note, ".env was read in the sandbox, where the values of TOKEN are hidden") {
		t.Errorf("note: %q", got.Note)
	}
	r.fails("cat .env.crypt", "cat denied.env", "cat linked.env", "echo A=1 >> .env", "rm .env")
	r.hides(".env", ".env.edited")

	// Neither do the marks reach a commit, nor does a commit of the model's make a file public.
	r.run("put a; git add a .env.edited; git commit -qm a")
	r.equal(r.user("git show HEAD:.env.edited; git ls-files a"), "A=1\na\n")
	r.user("git add -f .env; git commit -qm env; echo PORT=1 >> .env.ci")
	r.hides(".env")
	r.equal(r.run("grep . .env.ci").output, "TOKEN='[masked:TOKEN]'\nPORT=1\n")
}
