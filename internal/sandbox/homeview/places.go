package homeview

// A place starts with ~ or with a variable. One whose variable is not set does not count.

// toolchains hold programs and their libraries, beyond what PATH leads to.
var toolchains = []string{
	"$NVM_DIR", "~/.nvm", "$FNM_DIR", "~/.fnm", "$XDG_DATA_HOME/fnm", "$VOLTA_HOME", "$PNPM_HOME", "~/.bun/install",
	"$PYENV_ROOT", "$XDG_DATA_HOME/uv/python", "$XDG_DATA_HOME/uv/tools", "$UV_PYTHON_INSTALL_DIR", "$UV_TOOL_DIR",
	"$VIRTUAL_ENV", "$WORKON_HOME", "$XDG_DATA_HOME/virtualenvs", "$XDG_DATA_HOME/pipx", "~/.local/pipx", "~/.local/lib",
	"$CONDA_PREFIX", "$MAMBA_ROOT_PREFIX", "~/.conda/envs", "~/miniconda3", "~/miniforge3", "~/anaconda3",
	"$RUSTUP_HOME", "$GOROOT", "~/sdk", "$JAVA_HOME", "$MAVEN_HOME", "$SDKMAN_DIR", "~/.sdkman", "~/.jdks",
	"$ASDF_DIR", "$ASDF_DATA_DIR", "~/.asdf", "$MISE_DATA_DIR", "$XDG_DATA_HOME/mise", "~/.local/state/mise",
	"$RBENV_ROOT", "~/.rbenv", "~/.rvm", "$GEM_HOME", "~/.gem/ruby", "$XDG_DATA_HOME/gem/ruby",
	"$DOTNET_ROOT", "$ANDROID_HOME", "$FLUTTER_ROOT", "~/.ghcup", "~/.opam",
	// These say which version to use, what git ignores, and whom to trust.
	"~/.tool-versions", "~/.python-version", "~/.nvmrc", "$XDG_CONFIG_HOME/git/ignore", "$XDG_CONFIG_HOME/git/attributes",
	"$SSL_CERT_FILE", "$NODE_EXTRA_CA_CERTS", "$REQUESTS_CA_BUNDLE",
}

// skills may come with scripts.
var skills = []string{"~/.agents/skills", "~/.claude/skills", "$XDG_CONFIG_HOME/agent/skills"}

// caches hold what was downloaded or built, and no credentials.
var caches = []string{
	"$GOCACHE", "$GOMODCACHE", "$GOPATH/pkg", "$CARGO_HOME",
	"$npm_config_cache/_cacache", "$npm_config_cache/_npx", "$XDG_DATA_HOME/pnpm", "~/.yarn/berry/cache",
	"$PIP_CACHE_DIR", "$UV_CACHE_DIR", "$PRE_COMMIT_HOME", "$CCACHE_DIR", "~/.nuget/packages",
	"~/.m2/repository", "~/.m2/wrapper", "$GRADLE_USER_HOME/caches", "$GRADLE_USER_HOME/wrapper", "$GRADLE_USER_HOME/jdks",
	"$XDG_CACHE_HOME/pnpm", "$XDG_CACHE_HOME/yarn", "$XDG_CACHE_HOME/node", "$XDG_CACHE_HOME/node-gyp",
	"$XDG_CACHE_HOME/deno", "$XDG_CACHE_HOME/Cypress", "$XDG_CACHE_HOME/ms-playwright", "$XDG_CACHE_HOME/puppeteer",
	"$XDG_CACHE_HOME/pypoetry", "$XDG_CACHE_HOME/torch", "$XDG_CACHE_HOME/huggingface/hub", "$XDG_CACHE_HOME/sccache",
	"$XDG_CACHE_HOME/golangci-lint", "$XDG_CACHE_HOME/composer", "$XDG_CACHE_HOME/zig",
}

// private folders are those that programs must write, and that may hold credentials beside the caches above.
var private = []string{"$XDG_CACHE_HOME", "$npm_config_cache", "~/.yarn/berry", "~/.m2", "$GRADLE_USER_HOME"}

// settings change what git and the package managers do, and may hold credentials among the rest.
var settings = []string{
	"$NPM_CONFIG_USERCONFIG", "~/.npmrc", "~/.yarnrc", "~/.yarnrc.yml", "$XDG_CONFIG_HOME/pnpm/rc",
	"$PIP_CONFIG_FILE", "~/.pip/pip.conf", "$XDG_CONFIG_HOME/pip/pip.conf", "$XDG_CONFIG_HOME/uv/uv.toml",
	"$XDG_CONFIG_HOME/pypoetry/config.toml", "~/.condarc", "$XDG_CONFIG_HOME/mise/config.toml",
	"$GOENV", "$CARGO_HOME/config.toml", "$CARGO_HOME/config",
	"~/.m2/settings.xml", "~/.m2/toolchains.xml", "$GRADLE_USER_HOME/gradle.properties",
}

// gitSettings are settings that may name more files.
var gitSettings = []string{"$GIT_CONFIG_GLOBAL", "~/.gitconfig", "$XDG_CONFIG_HOME/git/config"}

// clones match the settings of the repositories that package managers keep, whose addresses may hold credentials.
var clones = []string{
	"$GOMODCACHE/cache/vcs/*/config", "$GOPATH/pkg/mod/cache/vcs/*/config", "$CARGO_HOME/git/db/*/config",
	"$CARGO_HOME/registry/index/*/.git/config", "$PRE_COMMIT_HOME/*/.git/config", "$UV_CACHE_DIR/git-v*/db/*/.git/config",
	"$XDG_CACHE_HOME/composer/vcs/*/config", "$ASDF_DATA_DIR/plugins/*/.git/config", "~/.asdf/plugins/*/.git/config",
	"$XDG_DATA_HOME/mise/plugins/*/.git/config", "$PYENV_ROOT/plugins/*/.git/config", "$VIRTUAL_ENV/src/*/.git/config",
}

// credentials lie within the places above.
var credentials = []string{"$CARGO_HOME/credentials", "$CARGO_HOME/credentials.toml"}

// shared folders hold the files of many programs, so none is ever shown whole.
var shared = []string{"~", "~/.local", "~/.local/share", "$XDG_DATA_HOME", "$XDG_CONFIG_HOME", "$XDG_CACHE_HOME"}

// defaults are what programs take for a variable that is not set.
var defaults = map[string]string{
	"XDG_CACHE_HOME":   "~/.cache",
	"XDG_CONFIG_HOME":  "~/.config",
	"XDG_DATA_HOME":    "~/.local/share",
	"CARGO_HOME":       "~/.cargo",
	"RUSTUP_HOME":      "~/.rustup",
	"PYENV_ROOT":       "~/.pyenv",
	"GRADLE_USER_HOME": "~/.gradle",
	"npm_config_cache": "~/.npm",
	"GOPATH":           "~/go",
	"GOENV":            "$XDG_CONFIG_HOME/go/env",
	"GOCACHE":          "$XDG_CACHE_HOME/go-build",
	"PIP_CACHE_DIR":    "$XDG_CACHE_HOME/pip",
	"UV_CACHE_DIR":     "$XDG_CACHE_HOME/uv",
	"PRE_COMMIT_HOME":  "$XDG_CACHE_HOME/pre-commit",
	"CCACHE_DIR":       "$XDG_CACHE_HOME/ccache",
}
