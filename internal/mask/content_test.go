package mask_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrc/internal/mask"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

func TestSecretsKnownByContent(t *testing.T) {
	// In the table, < and > stand for the head and the end of a key, K for a line of it, and M for the mark.
	expand := strings.NewReplacer("<", "-----BEGIN RSA PRIVATE KEY-----", ">", "-----END RSA PRIVATE KEY-----",
		"«K»", "MIIdummy0123+dummy/4567dummy", "«M»", "[masked:credential]").Replace
	const diff = "diff --git a/app/.env b/app/.env\n--- a/app/.env\n@@ -1 +1 @@\n"
	var m mask.Masker
	for text, want := range map[string]string{
		"<\n«K»\n«K»\nAb==\n>\nnext1234567890":              "<\n«M»\n«M»\n«M»\n>\nnext1234567890",
		"1\t<\r\n2\tProc-Type: 4\r\n3\t\r\n4\t«K»\r\n5\t>":  "1\t<\r\n2\tProc-Type: 4\r\n3\t\r\n4\t«M»\r\n5\t>",
		"+<\n+«K»\n-«K»\n+>":                                "+<\n+«M»\n-«M»\n+>",
		"a/b.txt:1:<\na/b.txt-2-«K»\n":                      "a/b.txt:1:<\na/b.txt-2-«M»\n",
		`{"k": "<\n«K»\n«K»\n>\n", "id": "a"}`:              `{"k": "<\n«M»\n>\n", "id": "a"}`,
		"k = \"<\\n\" +\n  \"«K»\\n\" +\n  \">\"":           "k = \"<\\n\" +\n  \"«M»\\n\" +\n  \">\"",
		"const head = \"<\"\n\treturn parsePKCS8PrivateKey": "",
		"if s == \"<\" {\n\tx509.ParsePKCS1PrivateKey\n":    "",
		"-----BEGIN CERTIFICATE-----\n«K»\n":                "",

		"extraheader = AUTHORIZATION: basic ZHVtbXk6ZHVtbXk=": "extraheader = AUTHORIZATION: basic «M»",
		`{"Authorization": "Bearer dummy.0123456789"}`:        `{"Authorization": "Bearer «M»"}`,
		"-H 'X-Api-Key: dummy0123456789dummy' x":              "-H 'X-Api-Key: «M»' x",
		`h.Set("Authorization", "Bearer "+oauth2AccessToken)`: "",
		"Authorization: Bearer ${ACCESS_TOKEN_2}":             "",
		"Authorization: Bearer YOUR_ACCESS_TOKEN":             "",
		`"x-api-key": configuration.productionKeyV2,`:         "",

		diff + "-KEY=old\n+PORT=80\n+DB='pg://a:b@c'\ncommit 1\n KEY=a": diff + "-KEY=«M»\n+PORT=80\n+DB='«M»'\ncommit 1\n KEY=a",
		diff + "diff --git a/a.py b/a.py\n+KEY=old\n":                   "",
		"diff --git a/.env.example b/.env.example\n+KEY=old\n":          "",
		"HEAD:app/.env:2:TOKEN=old":                                     "HEAD:app/.env:2:TOKEN=«M»",
		`.env:TOKEN="$(pass show a1)"`:                                  "",
		"a.js:2:token=process.env.TOKEN":                                "",
	} {
		text, want = expand(text), expand(cmp.Or(want, text))
		if got := m.Mask(text); got != want || m.Mask(got) != want {
			t.Errorf("%q: got %q, then %q; want %q", text, got, m.Mask(got), want)
		}
		var streamed strings.Builder
		w := m.Writer(&streamed)
		for piece := range slices.Chunk([]byte(text), 1) {
			_, _ = w.Write(piece)
		}
		if err := w.Flush(); err != nil || streamed.String() != want {
			t.Errorf("%q: streamed as %q", text, &streamed)
		}
	}
}

func TestLearningFromFiles(t *testing.T) {
	home := t.TempDir()
	dirs := paths.Dirs{Home: home, Workspace: home + "/w", Dir: home + "/w"}
	put := func(name, text string) {
		path := filepath.Join(home, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	put("w/.env", "export TOKEN='dummy001'\nDB=pg://app:dummy002@db # local\nNAME=shop2024\nDB_PASSWORD=postgres\n"+
		"SECRET_KEY=change-me-in-production\nTOKEN_ISSUER=AcmeCorporation\nAPI_KEY=${OTHER_KEY_2}\n")
	put("w/apps/web/terraform.tfstate", `{"n":1,"password":"dummy003","key":"state/prod2"}`)
	put("w/.git/config", "[remote \"o\"]\n\turl = https://me:dummy004@host/r\n[user]\nsigningkey = ABCD0123\n")
	put(".netrc", "machine host login me password dummy005\n")
	put("w/tests/.env", "TOKEN=fixture01\n")
	put("w/.env.example", "TOKEN=sample001\n")
	put("w/a/b/c/secrets.yml", "token: dummy006\n")
	testkit.Must(t, syscall.Mkfifo(home+"/w/.env.local", 0o600))
	var m mask.Masker
	want := func(text, want string) {
		t.Helper()
		if got := m.Mask(text); got != want || m.Mask(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	m.LearnFiles(dirs, nothing)
	want("dummy001 dummy002 dummy003", "[masked:TOKEN from .env] [masked:DB from .env] [masked:password from terraform.tfstate]")
	want("dummy004 dummy005", "[masked:url from config] [masked:password from .netrc]")
	const plain = "shop2024 postgres change-me-in-production AcmeCorporation ${OTHER_KEY_2} state/prod2 fixture01 sample001 ABCD0123"
	want(plain, plain)

	put("w/.env", "TOKEN=dummy007\n")
	put("w/.dev.vars", "TOKEN=dummy008\n")
	m.LearnFiles(dirs, nothing, home+"/w/a/b/c/main.go")
	want("dummy001 dummy007", "[masked:TOKEN from .env] [masked:TOKEN from .env]")
	want("dummy006 dummy008", "[masked:token from secrets.yml] [masked:TOKEN from .dev.vars]")

	var many strings.Builder
	for i := range 600 {
		fmt.Fprintf(&many, "TOKEN=many%05d\n", i)
	}
	put("w/.env", many.String())
	m.LearnFiles(dirs, nothing)
	want("many00400 many00599", "[masked:TOKEN from .env] many00599")

	if mark := m.Mask("dummy007"); new(mask.Masker).MarkIn("a "+mark) != mark {
		t.Errorf("a later session does not know %s", mark)
	}
}

func nothing(string) bool { return false }

func TestPlainSettingsAreNotLearned(t *testing.T) {
	for line, secret := range map[string]bool{
		"DB_PASSWORD=password123":                      false,
		"API_KEY=xxxxxxxxxxxxxxxxxxxx":                 false,
		"TLS_KEY=certs/localhost-key.pem":              false,
		"CACHE_KEY=user_profile_v2":                    false,
		"TOKEN_MODEL=text-embedding-3-small":           false,
		"AUTH_SERVICE=auth-service:8080":               false,
		"range_key = created_at_timestamp":             false,
		"kms_key = arn:aws:kms:us-east-1:12:key/34":    false,
		"# Get your token: https://example.com/Tokens": false,
		"DB_PASSWORD=password7391":                     true,
		"HASH_KEY=q8Zr4LmX0vTb7NcY2sKd9WfH":            true,
		"# TOKEN=dummy001":                             true,
		"# token: dummy001":                            true,
		"# the old token: q8Zr4LmX0vTb7NcY2sKd9WfH":    true,
	} {
		dir := t.TempDir()
		testkit.Must(t, os.WriteFile(dir+"/.env", []byte(line), 0o600))
		var m mask.Masker
		m.LearnFiles(paths.Dirs{Home: dir, Workspace: dir, Dir: dir}, nothing)
		if got := m.Mask(line); (got != line) != secret {
			t.Errorf("%q: got %q", line, got)
		}
	}
}

// A step in a workspace with as many folders and files of settings as are ever searched.
func BenchmarkLearnFilesAgain(b *testing.B) {
	dir := b.TempDir()
	for i := range 1000 {
		app := fmt.Sprintf("%s/apps/%d", dir, i)
		testkit.Must(b, os.MkdirAll(app, 0o700))
		testkit.Must(b, os.WriteFile(app+"/.env", fmt.Appendf(nil, "TOKEN=dummy%04d\n", i), 0o600))
	}
	var m mask.Masker
	dirs := paths.Dirs{Home: dir, Workspace: dir, Dir: dir}
	m.LearnFiles(dirs, nothing)
	for b.Loop() {
		m.LearnFiles(dirs, nothing)
	}
}
