// Package seatbelt writes the profile under which macOS runs a confined
// command. It builds on every system, so that its tests run on every system.
package seatbelt

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/secretfile"
)

// Scope says what a profile is for.
type Scope struct {
	Dirs   paths.Dirs
	Bounds *confine.Bounds
	// Roots are the folders that commands work in, and Scratch their temporary folder and cache, if they have any.
	Roots, Scratch []string
	// Shared are the system's temporary folders, which some programs use whatever TMPDIR says.
	Shared []string
	// Writable is false for commands that may not write the roots.
	Writable bool
	// GitPrograms are the hooks and the like that git's configuration names.
	GitPrograms []string
}

// base lets ordinary programs run. It names no service that holds keys or starts programs.
const base = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name
  "com.apple.system.opendirectoryd.libinfo"
  "com.apple.system.opendirectoryd.membership"
  "com.apple.system.logger"
  "com.apple.logd"
  "com.apple.system.notification_center"
  "com.apple.bsd.dirhelper"
  "com.apple.PowerManagement.control"
  "com.apple.FSEvents"))
(allow user-preference-read)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-write* file-ioctl (require-all (regex "^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
`

const loopback = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// network includes SecurityServer, through which Apple's TLS finds the certificates that it trusts.
const network = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name
  "com.apple.SystemConfiguration.configd"
  "com.apple.SystemConfiguration.DNSConfiguration"
  "com.apple.SecurityServer"
  "com.apple.trustd.agent"))
`

// gitControls follows the path of a repository's own folder. It takes in its submodules' and worktrees' too.
const gitControls = "{,/modules/**,/worktrees/*}/{config,config.worktree,commondir,hooks}"

// Profile returns the text for sandbox-exec -p. Of the rules that match, the last decides.
func Profile(s Scope) string {
	p := profile{Scope: s}
	p.WriteString(base)
	if s.Writable {
		p.rule("allow file-write*", each("subpath", slices.Concat(s.Roots, s.Scratch))...)
		p.allowShared()
		p.WriteString(loopback)
		p.rule("allow system-socket", "(socket-domain AF_UNIX)")
		p.rule("allow network-bind network-inbound network-outbound", each("subpath", s.Scratch)...)
		if s.Bounds.Network {
			p.WriteString(network)
		}
		p.freeze()
	} else {
		p.rule("allow file-write*", each("subpath", s.Scratch)...)
	}
	p.hide()
	return p.String()
}

type profile struct {
	Scope
	strings.Builder
}

// rule writes nothing with no filters, where it would match everything.
func (p *profile) rule(action string, filters ...string) {
	if len(filters) > 0 {
		p.WriteString("(" + action + " " + strings.Join(filters, " ") + ")\n")
	}
}

func filter(kind, text string) string {
	return "(" + kind + ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `")`
}

func each(kind string, paths []string) (filters []string) {
	for _, path := range paths {
		filters = append(filters, filter(kind, path))
	}
	return filters
}

func all(filters ...string) string { return "(require-all " + strings.Join(filters, " ") + ")" }

func not(inner string) string { return "(require-not " + inner + ")" }

// below matches the paths in dir whose rest, from its slash, matches a regular expression. The expression
// skips as many names as dir has and does not spell them, since a string may have only 1,025 bytes.
func below(dir, rest string) string {
	depth := strings.Count(strings.TrimSuffix(dir, "/"), "/")
	return all(filter("subpath", dir), filter("regex", "^"+strings.Repeat("/[^/]+", depth)+rest))
}

// covering matches what a glob does in dir, and all below that.
func covering(dir, glob string) string { return below(dir, globRegex(glob)+"(/|$)") }

// inPackages matches what package managers unpack, which is neither the user's secret nor the project's configuration.
func inPackages(dir string) string { return below(dir, "(/.*)?/(node_modules|site-packages)/") }

// allowShared leaves out the folders in which launchd keeps the sockets of services such as ssh-agent.
func (p *profile) allowShared() {
	for _, dir := range p.Shared {
		p.rule("allow file-write*", all(below(dir, "/"), not(covering(dir, "/com.apple.launchd.*"))))
	}
}

func (p *profile) freeze() {
	for _, root := range p.Roots {
		for _, name := range p.Bounds.ConfigNames {
			p.rule("deny file-write*", all(covering(root, "/**/"+name), not(inPackages(root))))
		}
		p.rule("deny file-write*", covering(root, "/**/.git"+gitControls))
		// These could be made elsewhere, with hooks or skills in them, and moved into place.
		const deny = "deny file-write-create file-write-unlink"
		p.rule(deny, filter("literal", root), below(root, globRegex("/**/.git{,/modules,/worktrees}")+"$"))
		p.rule(deny, all(below(root, globRegex("/**/.{claude,codex,opencode}")+"$"), not(inPackages(root))))
		if strings.HasSuffix(root, ".git") {
			p.rule("deny file-write*", covering(root, gitControls))
		}
	}
	for _, path := range slices.Concat(p.Bounds.Config, p.GitPrograms) {
		for _, path := range append(paths.LinksBelow(path), path) {
			p.freezeBelow(p.pin(path), "")
		}
	}
	for _, pattern := range p.Bounds.Protect {
		start, rest := pathglob.Split(pattern)
		p.freezeBelow(p.pin(start), rest)
	}
}

// freezeBelow keeps commands from writing what a glob matches in start.
// What follows the root is matched in either case, since a command may be the first to create it.
func (p *profile) freezeBelow(start, glob string) {
	dir := start
	for _, root := range p.Roots {
		if paths.Within(root, start) {
			dir = root
		}
	}
	p.rule("deny file-write*", covering(dir, pathglob.Quote(start[len(dir):])+glob))
}

// pin keeps a path leading to the same place, which it returns.
func (p *profile) pin(path string) string {
	end, links := paths.Trace(path)
	var steps []string
	for _, step := range append(links, end) {
		for ; p.within(step) && step != "/"; step = filepath.Dir(step) {
			steps = append(steps, step)
		}
	}
	p.rule("deny file-write-unlink", each("literal", steps)...)
	return end
}

func (p *profile) within(path string) bool {
	return paths.WithinAny(p.Roots, path) || paths.WithinAny(p.Shared, path)
}

// hide leaves sizes and times to be seen, so git finds a hidden file unchanged.
func (p *profile) hide() {
	const deny = "deny file-read-data file-write* network-outbound"
	name := func(glob string) string { return filter("regex", "/"+globRegex(glob)+"$") }
	// Certificates share their extension with keys, and cannot be told apart by content here.
	searched := append([]string{paths.Resolve(p.Dirs.Home)}, p.Roots...)
	places := "(require-any " + strings.Join(each("subpath", searched), " ") + ")"
	spared := []string{not("(vnode-type DIRECTORY)"), not(name("{cacert,cert}.pem"))}
	for _, root := range p.Roots {
		spared = append(spared, not(inPackages(root)))
	}
	for _, glob := range slices.Backward(secretfile.Globs()) {
		if glob.Secret {
			p.rule(deny, all(append([]string{places, name(glob.Glob)}, spared...)...))
		} else {
			spared = append(spared, not(name(glob.Glob)))
		}
	}
	workspace := paths.Resolve(p.Dirs.Workspace)
	for _, path := range p.Bounds.Secret {
		path = p.pin(path)
		if path != workspace && paths.Within(path, workspace) {
			p.rule(deny, all(filter("subpath", path), not(filter("subpath", workspace))))
		} else {
			p.rule(deny, filter("subpath", path))
		}
	}
	for _, path := range p.Bounds.Denied {
		p.rule(deny, filter("subpath", p.pin(path)))
	}
	for _, pattern := range p.Bounds.DeniedGlobs {
		start, rest := pathglob.Split(pattern)
		p.rule(deny, covering(p.pin(start), rest))
	}
}
