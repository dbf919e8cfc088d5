package homeview

import (
	"strings"
	"testing"
)

func TestMark(t *testing.T) {
	// DUMMY is to become the mark, and all else to stay.
	for _, text := range []string{
		"[user]\n\tname = A\n\temail = a@example.com\n[credential]\n\thelper = store\n[commit]\n\tgpgsign = true",
		"[url \"ssh://git@example.com/\"]\n\tinsteadOf = https://example.com/",
		"[url \"https://DUMMY@example.com/\"]\n[http]\n\textraHeader = DUMMY\n[github]\n\ttoken = DUMMY",
		"\thelper = \"!f() { echo password=DUMMY; }; f\"",
		"registry=https://r.example/\n//r.example/:_authToken=DUMMY\n//r.example/:_password=DUMMY\nalways-auth=true",
		"[registry]\ntoken = \"DUMMY\"\n# token = \"DUMMY\"\nr = { index = \"x\", token = \"DUMMY\" }",
		"npmAuthToken: DUMMY\nuseToken: false\n\"//r.example/:_authToken\" \"DUMMY\"",
		"index-url = https://DUMMY@r.example/simple?access_token=DUMMY&a=b",
		"signing.password=DUMMY\nossrhKey=DUMMY\norg.gradle.parallel=true",
		"RELEASE_STORE_PW=DUMMY\ngithubPat=DUMMY\nnexusCredentials=DUMMY\n[env]\nGH_PAT = \"DUMMY\"",
		"[registry]\nglobal-credential-providers = [\"cargo:libsecret\"]\nkeyring-provider = \"subprocess\"",
		"<server><id>a</id><password>DUMMY</password>\n<httpHeaders>\n<property><value>DUMMY</value></property></httpHeaders>",
	} {
		if got, want := Mark("settings", text), strings.ReplaceAll(text, "DUMMY", mark); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestMarkRepository(t *testing.T) {
	for _, text := range []string{
		"url = https://me:DUMMY@example.com/a\nurl = https://DUMMY@example.com/a\n\textraHeader = DUMMY\n\ttoken = DUMMY",
		"helper = \"!f() { echo password=DUMMY; }; f\"\nhelper = \"!echo password=$TOKEN\"",
		"url = https://me@example.com:8443/a\nurl = ssh://git@example.com:22/a\nurl = git@example.com:a",
		"[branch \"fix-token\"]\n\tmerge = refs/heads/q8Zr4LmX0vTb7NcY2sKd9WfH\n[user]\n\tsigningKey = 0A1B",
	} {
		got := MarkRepository(strings.ReplaceAll(text, "DUMMY", "ghp_dummydummydummydummy"))
		if want := strings.ReplaceAll(text, "DUMMY", mark); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestMarkByShape(t *testing.T) {
	if got := Mark("settings", "mine = 'q8Zr4LmX0vTb7NcY2sKd9WfH'\n"); got != "mine = '"+mark+"'\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzMark(f *testing.F) {
	f.Add("token = \"\"\"a\nb\"\"\"\nkey \"\n<password><![CDATA[a]]>")
	f.Fuzz(func(_ *testing.T, text string) { Mark(".npmrc", text) })
}
