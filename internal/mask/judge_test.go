package mask_test

import (
	"strings"
	"testing"

	"agentrc/internal/mask"
)

func TestMayBeSecret(t *testing.T) {
	for want, entries := range map[bool][]string{
		true: {
			"DATABASE_URL=root:horse@tcp(db:3306)/app", "JDBC_URL=jdbc:oracle:thin:scott/horse@db:1521:app", "SMTP_PW=horse",
			"PGPASSWORD=x", "DB_PASS=1234", "GITHUB_TOKEN=short", "BW_SESSION=dummyVaultSecret05", "apiKey=abc",
			"SLACK_WEBHOOK_URL=https://hooks.example.invalid/services/T0/B0/x",
			"STORAGE=AccountName=a;AccountKey=dummy==", `GOOGLE={"private_key":"dummy"}`,
			`DOCKER={"auths":{"r":{"auth":"dummy"}}}`, "DATABASE_URL=postgres://app:horse@db/app",
			"JDBC_URL=jdbc:postgresql://db/app?password=dummy", "AWS_ACCESS_KEY_ID=AKIADUMMYDUMMY000001",
			"AWS_SECRET_ACCESS_KEY=/Jal4XUtnF3MIaK7MDeNGbPx9fiCYdUmM1yKeY00", "MINE=q8Zr4LmX0vTb7NcY2sKd9WfH",
			"MINE=0123456789abcdef0123456789abcdef", "PEM=-----BEGIN PRIVATE KEY-----",
			"GIT_CONFIG_VALUE_0=AUTHORIZATION: basic ZHVtbXk6ZHVtbXk=", "MAVEN_OPTS=-Xmx1g -Ddb.password=horse",
			"DB_CONN=scott/horse@orcl", "ORACLE_URL=scott/horse@db as sysdba", "MINE=scott/horse@//db/app",
			"MINE=sqlplus scott/horse@db:1521/app", "MINE=scott/horse@(DESCRIPTION=(ADDRESS=(HOST=db)))",
		},
		false: {
			"PATH=/usr/bin:/bin", "PWD=/home/a", "OLDPWD=/tmp", "SSH_AUTH_SOCK=/tmp/ssh-X4bQ9z/agent.1", "NPM_TOKEN=",
			"DESKTOP_SESSION=ubuntu", "XDG_SESSION_TYPE=x11", "DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus",
			"GOOGLE_APPLICATION_CREDENTIALS=/home/a/k.json", "TOKEN_LIMIT=4096", "USE_TOKEN=true", "LANG=en_US.UTF-8",
			"GIT_CONFIG_KEY_0=user.name", "GITHUB_SHA=0123456789abcdef0123456789abcdef01234567",
			"DATABASE_URL=postgres://app@db:5432/app", "GOPRIVATE=example.com/team2/*", "GOFLAGS=-mod=mod -tags=e2e",
			"CARGO_BUILD_TARGET=x86_64-unknown-linux-gnu", "GIT_AUTHOR_EMAIL=someone2@example.com", "_=/usr/bin/env",
			"LS_COLORS=rs=0:di=01;34:*.key=01;31", "GOPROXY=https://proxy.example:8080,direct",
			"JOB=IntegrationTestsUbuntu2204", "HOME=/Users/JohnDoe2020McX1", "PWD=/work/K8sOperatorV2GoX1Y2",
			"JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStorePassword=changeit", "JAVA_OPTS=-Dsonar.projectKey=shop",
			"GOFLAGS=-ldflags=-X=main.cacheKey=build", "XDG_SESSION_DESKTOP=ubuntu-wayland2", "LS_COLORS=*_key=0133",
			"npm_package_dependencies_jsonwebtoken=^9.0.2", "CI_COMMIT_MESSAGE=Add basic authentication",
			"GITHUB_REPOSITORY=Acme/K8sOperatorV2Go", "BUILDKITE_STEP_KEY=test", "CACHE_KEY=linux-node-20",
			"GOOGLE_APPLICATION_CREDENTIALS=config/gcp-2024.json", "AWS_SESSION_EXPIRATION=2027-01-02T10:00:00Z",
			"ACTION=actions/checkout@v4", "DB_IMAGE=library/postgres@sha256:0a1b", "DB_DRIVER=@types/pg@8.1",
		},
	} {
		for _, entry := range entries {
			name, value, _ := strings.Cut(entry, "=")
			if mask.MayBeSecret(name, value) != want {
				t.Errorf("%s: want %v", entry, want)
			}
		}
	}
}

func TestOnlyTheSecretOptionsAreMarked(t *testing.T) {
	for value, want := range map[string]string{
		"-Xmx1g -Ddb.password=horse;12 -ea": "-Xmx1g -Ddb.password=[masked:A] -ea",
		"--db=pg://app:horse@db -v":         "--db=[masked:A] -v",
		"-v pg://app:horse@db":              "[masked:A]",
		"-Dpassword='good horse'":           "[masked:A]",
		"host=db password=horse":            "[masked:A]",
	} {
		if got := mask.Marked("A", value); got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}

func TestThePasswordWithinAVariableIsMasked(t *testing.T) {
	var m mask.Masker
	m.AddEnviron([]string{"A=postgres://app:correct-Horse@db/app", "B=postgres://postgres:postgres@db", "PGPASSWORD=Horse06!x"})
	m.AddEnviron([]string{"DB=scott/Battery07@orcl"})
	const want = "app:[masked:A]@db postgres [masked:PGPASSWORD] [masked:DB]"
	if got := m.Mask("app:correct-Horse@db postgres Horse06!x Battery07"); got != want {
		t.Errorf("got %q", got)
	}
}
