package mask_test

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"agentrc/internal/mask"
)

func masker() *mask.Masker {
	var m mask.Masker
	m.AddEnviron([]string{
		"GITHUB_TOKEN=ghp_0123456789ab", "PGPASSWORD=correct horse battery", "LONGER_SECRET=ghp_0123456789ab-and-more",
		"DEPLOY_KEY=first-line-of-key\nsecond-line-of-key", "SHORT_TOKEN=abcdefgh", "KEYBOARD=a-long-layout-name",
		"SSH_KEY_PATH=/home/someone/key", "TOKENIZERS_PARALLELISM=not-a-secret-at-all",
		"DB_PASS=correcthorse", "MYSQL_PWD=tr0ub4dor-and-3", "GH_PAT=github_pat_0123", "PWD=/home/someone/key",
	})
	m.Add("CUSTOM_API_KEY", "placeholder")
	m.AddPattern(regexp.MustCompile(`[A-Z]{6}_[A-Z]+|acct-\d+`))
	return &m
}

func TestMask(t *testing.T) {
	const harmless = "placeholder abcdefgh a-long-layout-name /home/someone/key not-a-secret-at-all"
	for text, want := range map[string]string{
		"x=ghp_0123456789ab;":       "x=[masked:GITHUB_TOKEN];",
		"ghp_0123456789ab-and-more": "[masked:LONGER_SECRET]",
		"correct horse battery":     "[masked:PGPASSWORD]",
		"2\tsecond-line-of-key\n":   "2\t[masked:DEPLOY_KEY]\n",
		"acct-12 $1":                "[masked:redact] $1",
		"[masked:acct-12]":          "[masked:[masked:redact]]",
		harmless:                    harmless,
	} {
		if got := masker().Mask(text); got != want || masker().Mask(got) != want {
			t.Errorf("%q: got %q, then %q; want %q", text, got, masker().Mask(got), want)
		}
	}
}

func TestShortNamesOfSecrets(t *testing.T) {
	if got := masker().Mask("correcthorse tr0ub4dor-and-3 github_pat_0123"); got != "[masked:DB_PASS] [masked:MYSQL_PWD] [masked:GH_PAT]" {
		t.Errorf("got %q", got)
	}
}

func TestEmbeddedCredentials(t *testing.T) {
	var m mask.Masker
	for text, want := range map[string]string{
		"postgres://u:hunter2hunter2@db/x":             "postgres://u:[masked:credential]@db/x",
		"redis://:p%40ssw0rd-long@db":                  "redis://:[masked:credential]@db",
		"https://ghp_0123456789abcdefghij@host/r.git":  "https://[masked:credential]@host/r.git",
		"//host/:_authToken=npm_0123456789ab\nnext":    "//host/:_authToken=[masked:credential]\nnext",
		`_auth = "dXNlcjpwYXNzd29yZDE="`:               `_auth = "[masked:credential]"`,
		"postgres://postgres:postgres@db":              "",
		"postgres://u:${DATABASE_PASSWORD_2}@db":       "",
		"postgres://u:your-password-here@db":           "",
		"https://host:8080/package-name-2@1.0":         "",
		"ssh://deploy-user-12@host":                    "",
		"//host/:_authToken=${NPM_TOKEN_2}":            "",
		"basic_auth = encode_base64_credentials(user)": "",
	} {
		want = cmp.Or(want, text)
		if got := m.Mask(text); got != want || m.Mask(got) != want || (m.MarkIn(got) == "") != (got == text) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyOwnMarksAreFound(t *testing.T) {
	if got := masker().MarkIn("[masked:OTHER] [masked:PGPASSWORD]"); got != "[masked:PGPASSWORD]" {
		t.Errorf("got %q", got)
	}
}

func TestAStreamIsMaskedWhereverItIsCut(t *testing.T) {
	m := masker()
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pieces := []string{"ghp_0123456789ab", " ", "acct-7 ", "ghp_01", "\n", " x://u:hunter2hunter2@h "}
		count, largest := 50, 20
		if seed == 0 { // one line that is too long to hold back
			pieces, count, largest = pieces[:4], 80_000, 5000
		}
		var text, got strings.Builder
		for range count {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		writer := m.Writer(&got)
		for rest := text.String(); rest != ""; {
			n := min(len(rest), 1+random.IntN(largest))
			if _, err := writer.Write([]byte(rest[:n])); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		if err := writer.Flush(); err != nil || got.String() != m.Mask(text.String()) {
			t.Fatalf("seed %d: the stream differs from the whole (%v)", seed, err)
		}
	}
}
