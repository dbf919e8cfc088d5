package shell

import "strings"

// versioned lists, for each way of asking, the well-known programs that answer with their version and stop.
// Those that must write to do so, such as gradle, are left out. So are those that first run code which the project
// names, since the project may be a stranger's: pytest, mvn, yarn, poetry and composer.
var versioned = map[string]string{
	"--version": "node nodejs npm npx pnpm bun deno tsc python pypy pip uv pipenv conda ruff mypy " +
		"black cargo rustc rustup rustfmt java javac ruby gem bundle php perl swift ghc " +
		"cc c++ gcc g++ clang clang++ ld make gmake cmake ninja meson pkg-config protoc " +
		"git git-lfs gh docker podman terraform psql mysql sqlite redis-cli curl wget " +
		"bash zsh jq yq rg fd grep sed awk tar shellcheck golangci-lint pre-commit nvim vim",
	"-v":       "node nodejs npm npx pnpm bun tsc ruby gem bundle php perl lua luajit make gcc clang git docker",
	"-V":       "python pypy pip uv cargo rustc rustup deno psql curl",
	"-version": "java javac ffmpeg",
	"version":  "go git cargo uv zig helm terraform openssl golangci-lint",
}

// asksVersion reports whether the command only asks a program, which may be called as python3.12 is, for its version.
func (c *Command) asksVersion() bool {
	return len(c.Words) == 2 && listed(versioned[c.Words[1].Text], strings.TrimRight(c.name, digits+".-"))
}
