package mask_test

import (
	"strings"
	"testing"

	"agentrc/internal/mask"
)

func TestDotenv(t *testing.T) {
	const plain = "DB=scratch.db\nexport PORT=8080\nNAME=\"My app\"\nURL=postgres://app@db/app\nAUTH_ON=true\nTOKEN=\nA = b\n"
	const marked = "A='[masked:A]'\nB=1\n"
	for text, want := range map[string]string{
		plain: plain,
		"# PASSWORD=dummy\nA=1 # was dummy's\r\nB=1":           "A=1\nB=1\n",
		"dummy\nQUJD==\nB=1":                                   "B=1\n",
		"export DB_PASSWORD=dummy":                             "export DB_PASSWORD='[masked:DB_PASSWORD]'\n",
		"HASH_SALT=pepper":                                     "HASH_SALT='[masked:HASH_SALT]'\n",
		"A=postgres://app:dummy@db/app\nB=1":                   marked,
		"A=dummydummydummydummy\nB=1":                          marked,
		"A=1 C=dummy\nB=1":                                     marked,
		"A=\"one\nC=dummy\n\"\nB=1":                            marked,
		"A='one # two\nC=dummy'\nB=1":                          marked,
		"A=one\\\nC=dummy\nB=1":                                marked,
		"A=\"open\nC=dummy\n":                                  "A='[masked:A]'\n",
		"A=-----BEGIN KEY-----\nQUJD=\n-----END KEY-----\nB=1": marked,
		"-----BEGIN KEY-----\nQUJD=\n-----END KEY-----\nB=1":   "B=1\n",
	} {
		if got, _ := mask.Dotenv(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzDotenv(f *testing.F) {
	f.Add("A=\"a\nB='b'\n_=1")
	f.Fuzz(func(t *testing.T, before string) {
		if got, _ := mask.Dotenv(before + "\nPASSWORD=hunter2\n"); strings.Count(got, "hunter2") > strings.Count(before, "hunter2") {
			t.Errorf("%q gives %q", before, got)
		}
	})
}
