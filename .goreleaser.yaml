# Run by `make dist`, which gives the variables. It builds packages and publishes nothing.
version: 2
project_name: agent

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/agent
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files:
      - "*.md"
      - LICENSE
      - docs
      - examples
      - { src: cmd/agent/completion/*, dst: completion, strip_parent: true }

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb]
    description: Terminal coding agent that you program in Lua
    maintainer: "{{ .Env.MAINTAINER }}"
    license: MIT
    section: devel
    dependencies: [ca-certificates, git]
    recommends: [bubblewrap, ripgrep]
    contents:
      - { src: "*.md", dst: /usr/share/doc/agent/ }
      - { src: LICENSE, dst: /usr/share/doc/agent/copyright }
      - { src: docs, dst: /usr/share/doc/agent/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/agent/examples, type: tree }
      - { src: docs/agent.1, dst: /usr/share/man/man1/agent.1 }
      - { src: cmd/agent/completion/agent.bash, dst: /usr/share/bash-completion/completions/agent }
      - { src: cmd/agent/completion/agent.zsh, dst: /usr/share/zsh/vendor-completions/_agent }
      - { src: cmd/agent/completion/agent.fish, dst: /usr/share/fish/vendor_completions.d/agent.fish }

# A formula, not a cask: macOS would quarantine a cask's unsigned program.
brews:
  - description: Terminal coding agent that you program in Lua
    license: MIT
    skip_upload: true
    repository: { owner: local, name: homebrew-agent }
    url_template: "{{ .Env.DIST_URL }}/{{ .ArtifactName }}"
    dependencies: [ripgrep, { name: bubblewrap, os: linux }]
    install: |
      bin.install "agent"
      man1.install "docs/agent.1"
      bash_completion.install "completion/agent.bash" => "agent"
      zsh_completion.install "completion/agent.zsh" => "_agent"
      fish_completion.install "completion/agent.fish"
      doc.install "README.md", "docs", "examples"
    test: |
      assert_match version.to_s, shell_output("#{bin}/agent version")

release:
  disable: true
