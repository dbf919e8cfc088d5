GOLANGCI_LINT_VERSION := v2.15.0
TOOLS := $(CURDIR)/.cache/tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
INTEROP := $(TOOLS)/interop
PEERS := $(TOOLS)/peers
TASK_RESULTS := $(CURDIR)/.cache/tasks
RUFF_VERSION := 0.17.8
MYPY_VERSION := 2.5.0
PYTHON_LINT := $(TOOLS)/ruff-$(RUFF_VERSION)-mypy-$(MYPY_VERSION)
LINTED_PYTHON := dev/bill.py dev/ledger.py dev/player.py dev/shapes.py \
	dev/meter.py dev/modeltable.py dev/tasklist.py dev/tasks.py dev/togguf.py
# These import Harbor, whose types are read from its source. It needs Python 3.12 to run, but not to be read.
HARBOR_PYTHON := examples/harbor/harbor_agent.py dev/interop.d/harbor/scratch.py
HARBOR_VERSION := 0.26.0
HARBOR_SOURCE := $(TOOLS)/harbor-$(HARBOR_VERSION)-source
GOVULNCHECK_VERSION := v1.10.0
GORELEASER_VERSION := 2.11.2
GORELEASER ?= $(TOOLS)/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser
VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/agent/version.go)
# On macOS it lies behind a link, and the tests compare paths.
REAL_TMPDIR = $(realpath $(or $(TMPDIR),/tmp))
PREFIX ?= $(HOME)/.local
# Where the archives will be published, for the Homebrew recipe.
DIST_URL ?= file://$(CURDIR)/dist
MAINTAINER ?= The agent authors

.PHONY: build install uninstall test lint lint-python vulncheck fuzz interop tasks compare bill bench dist check-dist screenshot models

build: ## bin/agent, static and stripped
	CGO_ENABLED=0 go build -trimpath -buildvcs=auto -ldflags='-s -w' -o bin/agent ./cmd/agent

SHARE = $(DESTDIR)$(PREFIX)/share
INSTALLED := \
	docs/agent.1:man/man1/agent.1 \
	cmd/agent/completion/agent.bash:bash-completion/completions/agent \
	cmd/agent/completion/agent.zsh:zsh/site-functions/_agent \
	cmd/agent/completion/agent.fish:fish/vendor_completions.d/agent.fish

install: build ## the program, its manual and completions, under PREFIX
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/doc/agent"
	install -m 755 bin/agent "$(DESTDIR)$(PREFIX)/bin/agent"
	set -e; for pair in $(INSTALLED); do \
		to="$(SHARE)/$${pair#*:}"; install -d "$${to%/*}"; install -m 644 "$${pair%:*}" "$$to"; done
	cp -R *.md LICENSE docs examples "$(SHARE)/doc/agent"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/agent"
	for pair in $(INSTALLED); do rm -f "$(SHARE)/$${pair#*:}"; done
	rm -rf "$(SHARE)/doc/agent"

test: ## needs only Go, git and bash; TESTFLAGS=-race adds the race detector
	TMPDIR="$(REAL_TMPDIR)" go test -timeout 30m $(TESTFLAGS) ./...

lint: $(GOLANGCI_LINT) lint-python
	go vet -tags interop ./...
	GOOS=darwin go vet ./...
	$(GOLANGCI_LINT) run ./...

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

lint-python: $(PYTHON_LINT)/bin/mypy $(HARBOR_SOURCE)/harbor
	$(PYTHON_LINT)/bin/ruff check --no-cache --line-length 120 $(LINTED_PYTHON) $(HARBOR_PYTHON)
	$(PYTHON_LINT)/bin/ruff format --no-cache --line-length 120 --check $(LINTED_PYTHON) $(HARBOR_PYTHON)
	$(PYTHON_LINT)/bin/mypy --strict --follow-imports silent --cache-dir .cache/mypy $(LINTED_PYTHON)
	MYPYPATH=$(HARBOR_SOURCE) $(PYTHON_LINT)/bin/mypy --strict --follow-imports silent --python-version 3.12 \
		--cache-dir .cache/mypy $(HARBOR_PYTHON)

$(HARBOR_SOURCE)/harbor: | $(PYTHON_LINT)/bin/mypy
	$(PYTHON_LINT)/bin/pip install -q --no-deps --no-compile --ignore-requires-python --target $(HARBOR_SOURCE) \
		harbor==$(HARBOR_VERSION) pydantic==2.14.4

$(PYTHON_LINT)/bin/mypy:
	python3 -m venv $(PYTHON_LINT)
	$(PYTHON_LINT)/bin/pip install -q ruff==$(RUFF_VERSION) mypy==$(MYPY_VERSION) gguf==0.17.1

vulncheck: ## known vulnerabilities in the code that is reached; needs the network
	go run golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION) $(VULNFLAGS) ./...

fuzz: ## every fuzz target, one after another
	dev/fuzz $(FUZZTIME)

interop: ## the tests against real programs, which it installs with micromamba
	dev/install-interop $(INTEROP)
	PATH="$(INTEROP)/bin:$(INTEROP)/ollama/bin:$(INTEROP)/node_modules/.bin:$$PATH" AGENT_TINY_MODEL="$(INTEROP)/tiny.gguf" \
		AGENT_PRETRAINED_MODEL="$(INTEROP)/smollm3/Modelfile" \
		go test -tags interop -count=1 -p 1 -timeout 60m $(TESTFLAGS) ./...

tasks: build ## tiny tasks on a real model, through this agent and pi; ONLY=agent or ONLY=pi runs one; Linux only
	dev/install-interop $(INTEROP)
	dev/install-peers $(PEERS)
	python3 dev/tasks.py --agent bin/agent --peers $(PEERS) --interop $(INTEROP) --results $(TASK_RESULTS) \
		$(if $(ONLY),--only $(ONLY))

compare: build ## the benchmark against other agents; Linux only
	dev/install-peers $(PEERS)
	python3 dev/compare.py --agent bin/agent --peers $(PEERS) $(COMPAREFLAGS)

bill: build ## what long sessions cost here and in other agents; Linux only
	dev/install-peers $(PEERS)
	python3 dev/bill.py --agent bin/agent --peers $(PEERS) $(BILLFLAGS)

bench: build ## every feature at two sizes; ONLY=REGEXP picks rows, and UPDATE=1 writes dev/benchmarks.md
	@mkdir -p .cache
	@PATH="$$PATH:$(INTEROP)/bin" go test ./cmd/agent -run '^$$' -bench Scale -benchtime 100ms -timeout 30m \
		-only '$(ONLY)' -table "$(CURDIR)/.cache/bench.md" $(if $(UPDATE),-update) >&2
	@cat .cache/bench.md

dist: $(GORELEASER) ## archives, .deb files and a Homebrew recipe, in dist/
	VERSION=$(VERSION) DIST_URL="$(DIST_URL)" MAINTAINER="$(MAINTAINER)" $(GORELEASER) release --snapshot --clean

$(TOOLS)/goreleaser-%/bin/goreleaser:
	micromamba create -y -q -p $(TOOLS)/goreleaser-$* -c conda-forge goreleaser=$*

check-dist: dist ## installs each kind of package, and runs it as a new user would; Linux only
	dev/check-dist

screenshot: build ## the README's picture; needs tmux
	python3 dev/screenshot.py bin/agent docs/screenshot.svg

models: ## the built-in table of models, from the newest pi-ai; needs npm
	@mkdir -p .cache
	archive=$$(npm pack --silent --pack-destination .cache @earendil-works/pi-ai@latest) && \
		python3 dev/modeltable.py ".cache/$$archive" agent/llm/catalog/models.txt
	go test ./agent/llm/catalog ./agent/llm/providers
