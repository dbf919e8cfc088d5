package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDirs is how many folders a line's cd commands may lead to.
const maxDirs = 32

// walker fills a Line from the syntax tree.
type walker struct {
	line *Line
	home string

	dirs    []string // where the next command may run
	visited []string // every folder that the line may have entered so far
	stdin   input
	origin  *Word // the word that holds the script being walked, if any
	inBulk  bool
	// guesses has the guess at each variable that the line has set.
	guesses map[string]string
	// simple are the commands of the line itself, and joiner is the operator before the next.
	simple []*Command
	joiner syntax.BinCmdOperator
	// notSimple is set by every obstacle but a newline.
	notSimple bool
	// substitutions counts those around what is being walked.
	substitutions int

	// Comparing these before and after a subtree tells what it holds.
	downloads, forks int

	depth, work int
	tooComplex  bool
}

// input is what a command finds on its standard input.
type input struct {
	present, downloaded bool
	text                string // as far as it is known
}

const newline = "a newline"

func (w *walker) obstacle(what string) {
	w.notSimple = w.notSimple || what != newline
	if w.origin == nil {
		w.line.Obstacle = cmp.Or(w.line.Obstacle, what)
	}
}

func (w *walker) unclear(why string) { w.line.Unclear = cmp.Or(w.line.Unclear, why) }

func (w *walker) risky(word *Word, text string) {
	w.line.Concerns = append(w.line.Concerns, Concern{Text: text, Word: word})
}

func (w *walker) destructive(word *Word, text string, reach Reach) {
	concern := Concern{Text: text, Destructive: true, Word: cmp.Or(word, w.origin), Reach: reach}
	w.line.Concerns = append(w.line.Concerns, concern)
}

// spend reports whether the walk may go on after doing so much more work.
func (w *walker) spend(bytes int) bool {
	w.work += bytes
	w.tooComplex = w.tooComplex || w.work > maxWork || w.depth > maxDepth
	return !w.tooComplex
}

// script walks shell source. What precedes a syntax error counts, since bash runs it.
func (w *walker) script(text string) {
	w.tooComplex = w.tooComplex || strings.Count(text, "(")+strings.Count(text, "[") > maxBrackets
	if !w.spend(len(text)) {
		return
	}
	if strings.ContainsAny(text, "\r\x00") {
		// The parser takes a carriage return for a space, and bash for a letter.
		w.unclear("it holds a carriage return or a NUL")
		text = strings.ReplaceAll(text, "\r", "?")
	}
	if ended := endComments(text); ended != text {
		w.script(ended)
		return
	}
	if strings.Count(text, "\\\n") > strings.Count(text, " \\\n")+strings.Count(text, "\t\\\n") {
		// bash joins the lines first, so one may end in $ and the next start with (.
		w.obstacle("a line break inside a word")
	}
	var statements []*syntax.Stmt
	var failure error
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		failure = cmp.Or(failure, err)
		if failure == nil {
			statements = append(statements, statement)
		}
	}
	if failure != nil {
		w.unclear("it cannot be parsed (" + failure.Error() + ")")
	}
	for i, statement := range statements {
		if !statement.Semicolon.IsValid() && i < len(statements)-1 {
			w.obstacle(newline)
		}
		w.joiner = 0
		w.statement(statement)
		w.dirs = w.visited
	}
}

// endComments blanks each backslash that ends a comment. The parser joins the
// next line to the command before the comment, whereas bash starts a new one.
func endComments(text string) string {
	if !strings.Contains(text, "\\\n") || !strings.Contains(text, "#") {
		return text
	}
	// Only Parse keeps every comment; StmtsSeq drops some.
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
	if err != nil {
		return text
	}
	ended := []byte(text)
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok && strings.HasSuffix(comment.Text, "\\\n") {
			start := min(int(comment.Hash.Offset()), len(text))
			if length := strings.Index(text[start:], "\\\n"); length >= 0 {
				ended[start+length] = ' '
			}
		}
	}
	return string(ended)
}

// statement leaves in w.dirs where the line is if the statement succeeds.
func (w *walker) statement(s *syntax.Stmt) {
	stdin := w.stdin
	w.redirects(s)
	switch cmd := s.Cmd.(type) {
	case nil:
		w.obstacle("a redirect with no command")
	case *syntax.CallExpr:
		w.call(cmd, link{w.joiner, cmd.End().Offset(), s.End().Offset(), len(s.Redirs) > 0})
	case *syntax.BinaryCmd:
		w.binary(cmd)
	case *syntax.DeclClause:
		w.declaration(cmd)
	case *syntax.FuncDecl:
		w.function(cmd)
	default:
		w.obstacle("a subshell or a shell keyword")
		w.guessLoopVariable(cmd)
		w.nested(cmd)
	}
	if s.Background {
		w.obstacle("a background job")
		w.forks++
	}
	if s.Negated {
		w.obstacle("a negation")
		w.dirs = w.visited
	}
	w.stdin = stdin
}

// nested walks the statements anywhere below node.
func (w *walker) nested(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, found := node.(*syntax.Stmt)
		if found {
			w.statement(statement)
			w.dirs = w.visited
		}
		return !found
	})
}

func (w *walker) binary(cmd *syntax.BinaryCmd) {
	dirs, downloads, commands := w.dirs, w.downloads, len(w.line.Commands)
	w.statement(cmd.X)
	w.joiner = cmd.Op
	switch cmd.Op {
	case syntax.AndStmt:
		w.statement(cmd.Y)
	case syntax.OrStmt:
		w.dirs = w.visited
		w.statement(cmd.Y)
		w.dirs = w.visited
	default:
		if cmd.Op == syntax.PipeAll {
			w.obstacle("a redirect")
		}
		w.forks++
		w.stdin = input{present: true, downloaded: w.stdin.downloaded || w.downloads > downloads}
		if len(w.line.Commands) > commands {
			w.stdin.text = w.line.Commands[len(w.line.Commands)-1].output()
		}
		w.dirs = dirs // each side of a pipe is a subshell
		w.statement(cmd.Y)
		w.dirs = dirs
	}
}

// output is what the command prints, as far as that is plain from the line.
func (c *Command) output() string {
	if c.is("echo printf") {
		return strings.ReplaceAll(join(c.operands), `\n`, "\n")
	}
	return c.stdin.text
}

func (w *walker) call(call *syntax.CallExpr, place link) {
	for _, assign := range call.Assigns {
		lasting := len(call.Args) == 0
		w.checkAssignment(w.assignment(assign, lasting), lasting)
	}
	var words []*Word
	for _, arg := range call.Args {
		words = append(words, w.expand(arg)...)
	}
	if len(words) == 0 {
		w.obstacle("no command")
	}
	if c := w.command(words); c != nil && w.origin == nil {
		c.link = place
		w.simple = append(w.simple, c)
	}
}

// declaration treats export and its kin as the commands that they look like.
func (w *walker) declaration(clause *syntax.DeclClause) {
	w.obstacle("an assignment")
	words := []*Word{{Text: clause.Variant.Value, origin: w.origin}}
	for _, assign := range clause.Args {
		words = append(words, w.assignment(assign, true))
	}
	w.command(words)
}

// assignment gives NAME=value as one word. It is lasting unless it applies to one command.
func (w *walker) assignment(assign *syntax.Assign, lasting bool) *Word {
	w.obstacle("an assignment")
	word := &Word{origin: w.origin}
	if assign.Value != nil {
		word = w.word(assign.Value.Parts, unquoted)
	}
	if assign.Index != nil {
		w.nested(assign.Index)
	}
	if assign.Array != nil {
		w.nested(assign.Array)
	}
	switch {
	case assign.Name == nil:
	case assign.Naked:
		word.Text = assign.Name.Value
	case assign.Append:
		word.Text = assign.Name.Value + "+=" + word.Text
	default:
		if lasting {
			w.guesses[assign.Name.Value] = word.guessed()
		}
		word.Text = assign.Name.Value + "=" + word.Text
	}
	word.Glob = ""
	return word
}

func (w *walker) function(decl *syntax.FuncDecl) {
	w.obstacle("a function")
	forks, commands := w.forks, len(w.line.Commands)
	w.nested(decl)
	selfCalls := 0
	for _, c := range w.line.Commands[commands:] {
		if w.spend(1) && decl.Name != nil && c.Words[0].Text == decl.Name.Value {
			selfCalls++
		}
	}
	if selfCalls > 1 && w.forks > forks {
		w.destructive(nil, forkBomb, outside)
	}
}

// changeDir follows cd, so that later paths are judged from where they are used.
func (w *walker) changeDir(c *Command) {
	target := &Word{Text: w.home, origin: c.Words[0]}
	if len(c.operands) > 0 {
		target = c.operands[0]
	} else if c.is("cd") {
		w.path(target, Use)
	}
	if !target.fixed() || target.Text == "-" || len(c.options) > 0 || !c.is("cd") && len(c.operands) == 0 {
		w.obstacle("a change to a folder that is not spelled out")
		return
	}
	var dirs []string
	for _, dir := range w.dirs {
		if path.IsAbs(target.Text) {
			dir = "/"
		}
		dir = path.Join(dir, target.Text)
		dirs = append(dirs, dir)
		if !slices.Contains(w.visited, dir) {
			w.visited = append(slices.Clip(w.visited), dir)
		}
	}
	w.dirs = slices.Compact(dirs)
	if len(w.visited) > maxDirs {
		// Each cd that may fail doubles the possibilities.
		w.unclear("it changes folder too often to follow")
		w.visited = w.visited[:maxDirs]
	}
}
