package permissions

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// Query is one call to be judged.
type Query struct {
	Tool    string
	Effects Effects
	Mode    Mode
	// Grants are those of the session and of the project.
	Grants []Grant
	// AlsoAllow adds to the AllowCommands of the rules. Its patterns have been checked.
	AlsoAllow []Rule
	// OutputDir is this session's folder of saved output. It is free to read
	// although it lies in DataDir.
	OutputDir string
	// Temp, if set, gives the session's own /tmp, which is free to read and write.
	Temp func() paths.Temp
	// Layers hold the packages that confined commands have downloaded, which are free to read.
	Layers paths.Layers
	// Tracked reports whether git tracks any file below a folder. It is called
	// only when a write lands in a folder named like a generated one. Nil means
	// that nothing is tracked.
	Tracked func(path string) bool
	// Sandbox reports whether the sandbox works here. It is called only when
	// that matters. Nil means no, and then ModeAuto runs commands unconfined.
	Sandbox func() bool
	// Held reports whether all that a command in the sandbox destroys is first kept for undo.
	// It is called only in ModeAuto. Nil means no.
	Held func() bool
	// Uncovered says why undo could not take back the loss of some paths to a command that is not held,
	// or returns "". It is called only in ModeAuto, and may take a while. Nil means that undo could.
	Uncovered func(paths []string) string
}

// inTemp goes by where a path leads, since commands can leave links.
func (q *Query) inTemp(loc location) bool { return q.Temp != nil && q.Temp().Holds(loc.real) }

// Policy judges calls. It is immutable and safe for concurrent use.
type Policy struct {
	dirs                        paths.Dirs
	allow, ask, deny            []compiled[*shell.Pattern]
	tools                       []compiled[*pathglob.Text]
	sandboxWrite, sandboxRead   []Rule
	sandboxNetwork, askReadOnly bool
	othersWrite                 []string
	network                     network
	// resolved follows links, so it waits until a path is judged.
	resolved func() *resolvedPaths
	readable func() *readable
}

type matcher interface {
	*shell.Pattern | *pathglob.Text | *pathglob.Pattern | hostPattern
}

// compiled is a rule with its pattern ready to match.
type compiled[T matcher] struct {
	Rule
	matcher T
}

// NewPolicy compiles the rules. An error names the Source of each bad one.
func NewPolicy(dirs paths.Dirs, rules Rules) (*Policy, error) {
	var errs []error
	commands := shell.Compiler{Home: dirs.Home}
	p := &Policy{
		dirs:  dirs,
		allow: compileAll(rules.AllowCommands, commands.Compile, &errs),
		ask:   compileAll(rules.AskCommands, commands.Compile, &errs),
		deny:  compileAll(rules.DenyCommands, commands.Compile, &errs),
		tools: compileAll(rules.ApproveTools, pathglob.CompileText, &errs),

		sandboxWrite:   slices.Clone(rules.SandboxWrite),
		sandboxRead:    slices.Clone(rules.SandboxRead),
		othersWrite:    slices.Clone(rules.OthersWrite),
		sandboxNetwork: rules.SandboxNetwork != nil,
		askReadOnly:    rules.AskReadOnly,
	}
	p.network = newNetwork(rules, &errs)
	protect := compileAll(rules.Protect, pathglob.Compile, &errs)
	denyGlobs := compileAll(deniedGlobs(dirs.Workspace, rules.DenyDirs), pathglob.Compile, &errs)
	ofPaths := slices.Concat(rules.Protect, rules.AllowDirs, rules.DenyDirs, rules.SandboxWrite, rules.SandboxRead)
	for _, rule := range ofPaths {
		if !filepath.IsAbs(rule.Pattern) {
			errs = append(errs, fmt.Errorf("%s: the path %q is not absolute", rule.Source, rule.Pattern))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	allowDirs, denyDirs := slices.Clone(rules.AllowDirs), slices.Clone(rules.DenyDirs)
	p.resolved = sync.OnceValue(func() *resolvedPaths {
		return resolvePaths(dirs, protect, denyGlobs, allowDirs, denyDirs)
	})
	p.readable = sync.OnceValue(func() *readable { return p.findReadable(rules.Environ) })
	return p, nil
}

func compileAll[T matcher](rules []Rule, compile func(string) (T, error), errs *[]error) []compiled[T] {
	all := make([]compiled[T], len(rules))
	for i, rule := range rules {
		matcher, err := compile(rule.Pattern)
		if err != nil {
			*errs = append(*errs, fmt.Errorf("%s: %w", rule.Source, err))
		}
		all[i] = compiled[T]{rule, matcher}
	}
	return all
}

// CheckCommandPattern reports why a command pattern could never match.
func CheckCommandPattern(pattern string) error {
	_, err := (&shell.Compiler{Home: "/"}).Compile(pattern)
	return err
}

// Hidden reports whether a walk must skip the file or folder at an absolute
// path with no links in it: a secret, or one in a denied folder. Only the first
// use of a Policy touches the disk.
func (p *Policy) Hidden(path string) bool {
	r, folded := p.resolved(), paths.Fold(path)
	return r.isSecret(folded) || r.denial(folded) != nil || !r.workspace.holds(folded) && p.readable().withholds(folded)
}

// Denied reports whether a path lies in a deny_dir, as typed or with its links resolved.
func (p *Policy) Denied(path string) bool {
	r := p.resolved()
	return len(r.denied) > 0 && locate(path).is(func(folded string) bool { return r.denial(folded) != nil })
}

// Decide judges one call. Its verdict is the strictest that any effect gets.
func (p *Policy) Decide(q Query) Decision {
	e := evaluation{Policy: p.alsoAllowing(q.AlsoAllow), Query: q, configs: configLinks{}}
	e.allowed = Decision{Verdict: Allow, Reason: "it only reads, and reading there is free"}
	if q.Mode.ReadOnly() && (len(q.Effects.Writes) > 0 || q.Effects.UnknownEffects || q.Effects.Memory) {
		return e.refuseChange()
	}
	for _, path := range q.Effects.Reads {
		e.fileRead(locate(path))
	}
	for _, path := range q.Effects.Writes {
		e.fileWrite(locate(path))
	}
	if q.Effects.UnknownEffects {
		e.unknownTool()
	}
	if q.Effects.Program != "" {
		e.program()
	}
	if q.Effects.Host != "" || q.Effects.Search != "" {
		e.request()
	}
	if q.Effects.Command != "" {
		e.command()
	}
	if q.Mode.ReadOnly() && q.Effects.Command != "" && e.confinement != ConfinedReadOnly {
		return e.refuseChange()
	}
	decision := e.decision()
	decision.Confinement, decision.Stray, decision.Uncovered = e.confinement, strayOf(&e), e.uncovered
	return decision
}

func (p *Policy) alsoAllowing(rules []Rule) *Policy {
	if len(rules) == 0 {
		return p
	}
	var errs []error
	commands, wider := shell.Compiler{Home: p.dirs.Home}, *p
	wider.allow = slices.Concat(p.allow, compileAll(rules, commands.Compile, &errs))
	if errs != nil {
		return p
	}
	return &wider
}

// OnlyReads reports whether the call, if it runs, changes nothing.
func (p *Policy) OnlyReads(q Query) bool {
	q.Uncovered = nil // it has no say in the confinement
	return q.Effects.OnlyReads() || q.Effects.Command != "" && p.Decide(q).Confinement == ConfinedReadOnly
}

func (e *evaluation) refuseChange() Decision {
	q := e.Query
	what := "running " + q.Tool + ", whose effects are unknown"
	switch {
	case q.Effects.Command != "":
		what = "running commands"
		if e.mayReadUnasked() {
			what += ", but for well-known read-only ones (ls, grep, git log and the like) " +
				"on workspace paths, with no variable or redirect"
		}
	case len(q.Effects.Writes) > 0:
		what = "changing files"
	case q.Effects.Memory:
		what = "changing memories"
	}
	next := "tell the user what you would change"
	if q.Mode == ModePlan {
		next = "call exit_plan_mode with your plan"
	}
	const refusal = "%s mode does not allow %s" + ReadOnlyAdvice + "%s"
	return Decision{Reason: fmt.Sprintf(refusal, q.Mode, what, next)}
}

// ReadOnlyAdvice starts the part of a read-only mode's refusal that is meant for the model.
const ReadOnlyAdvice = "; use the tools that read and search, then "
