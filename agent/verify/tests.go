package verify

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"agentrc/agent/checkpoint"
)

const quoted = "(\"[^\"\n]+\"|'[^'\n]+'|`[^`\n]+`)"

// What may hide a test from its runner: each pattern's group is the hidden text.
// The other alternatives pass over strings and line comments, where an opener means nothing.
const (
	doubleQuoted = `"(?:\\.|[^"\\\n])*"`
	plainString  = doubleQuoted + `|'(?:\\.|[^'\\\n])*'`
	slashComment = `//[^\n]*|(/\*(?s:.*?)\*/)`
	likeC        = plainString + "|" + slashComment
	script       = likeC + "|`(?s:\\\\.|[^`\\\\])*`|\\\\."
	tripleQuoted = `("""(?s:.*?)"""|'''(?s:.*?)''')|#[^\n]*|` + plainString
	scriptTest   = `^\s*(?:it|test)(?:\.(?:only|concurrent))?\(\s*` + quoted
	rubyTest     = `^\s*(?:(?:it|test|specify)[ (]` + quoted + `|def (test_\w+))`
	methodTest   = `^\s*(?:public )?func(?:tion)? (test\w*)\(`
)

// language says how a test is written in files with some endings.
type language struct {
	endings string
	// declaration's group is a test's name.
	declaration string
	hidden      string
	// collected matches the paths that its usual runners look in, if they go by name.
	collected string
	// suites says that a whole suite can be skipped, as by describe.skip.
	suites bool
}

var languages = []language{
	{
		endings:     "_test.go",
		declaration: `^func ((?:Test|Fuzz|Example|Benchmark)\w*)\(`,
		hidden:      likeC + "|(`[^`]*`)",
		collected:   `^(?:/[^_./][^/]*)+$`,
	},
	{
		endings:     ".py",
		declaration: `^\s*(?:async )?def (test\w*)\(`,
		hidden:      tripleQuoted,
		collected:   `/(?:test[^/]*|[^/]*_test)\.py$`,
	},
	{
		endings:     ".rs",
		declaration: `^\s*#\[(?:\w+::)*r?test\b[^\n]*?\](?:\s*#\[[^\n]*\])*\s*(?:pub )?(?:async )?fn (\w+)`,
		hidden:      doubleQuoted + `|'\\?.'|` + slashComment,
	},
	{
		endings:     ".js .jsx .mjs .cjs .ts .tsx .mts",
		declaration: scriptTest,
		hidden:      script,
		collected:   `[/._-](?:test|spec|cy)\.\w+$|/(?:__tests__|test)/`,
		suites:      true,
	},
	{
		endings:     ".lua",
		declaration: scriptTest,
		hidden:      `(--\[=*\[(?s:.*?)\]=*\])|--[^\n]*|` + plainString,
		collected:   `_(?:spec|test)\.lua$`,
	},
	{
		endings:     ".rb .exs",
		declaration: rubyTest,
		hidden:      `(^=begin(?s:.*?)^=end)|` + tripleQuoted,
		collected:   `_(?:spec|test)\.\w+$|/test_[^/]*$`,
	},
	{
		endings:     ".java .kt",
		declaration: `^\s*@(?:Parameterized)?Test\b[^{]*?(?:void|fun) (\w+|` + "`[^`]+`" + `)`,
		hidden:      likeC,
	},
	{endings: ".cs", declaration: `^\s*\[(?:Fact|Theory|Test|TestMethod)\b[^{]*?(?:void|Task) (\w+)`, hidden: likeC},
	{
		endings:     ".c .cc .cpp",
		declaration: `^\s*TEST(?:_F|_P|_CASE)?\(([^)]+)\)`,
		hidden:      likeC + `|(^#if 0\b(?s:.*?)^#e(?:ndif|lse|lif))`,
	},
	{endings: ".php", declaration: methodTest, hidden: likeC, collected: `Test\.php$`},
	{endings: ".swift", declaration: methodTest, hidden: likeC},
}

// source is a file before the changes (weight 1) or after them (-1), so that the weights of
// a test that stays add up to zero. Its path starts at the workspace, with a slash.
type source struct {
	path, text string
	weight     int
}

// removedTests names the tests that the changes remove. One that only moves to another file stays.
func removedTests(store *checkpoint.Store, workspace string, changes []checkpoint.Change) ([]string, error) {
	var removed []string
	contentOf := store.Contents(changes)
	for _, language := range languages {
		var sources []source
		for _, change := range changes {
			for weight, state := range map[int]checkpoint.State{1: change.Before, -1: change.After} {
				if !state.IsFile() || !language.owns(change.Path) {
					continue
				}
				content, err := contentOf(state)
				if err != nil {
					return nil, err
				}
				sources = append(sources, source{strings.TrimPrefix(change.Path, workspace), string(content), weight})
			}
		}
		if len(sources) > 0 {
			removed = append(removed, language.removed(sources)...)
		}
	}
	return removed, nil
}

func (l language) owns(path string) bool {
	endsPath := func(ending string) bool { return strings.HasSuffix(path, ending) }
	return slices.ContainsFunc(strings.Fields(l.endings), endsPath)
}

func (l language) removed(sources []source) []string {
	declaration := regexp.MustCompile("(?m)" + l.declaration)
	hidden := regexp.MustCompile("(?m)" + l.hidden)
	collected := regexp.MustCompile(l.collected)
	// Tests in other files count too, since a project may tell its runner other names.
	anywhere, inCollected := map[string]int{}, map[string]int{}
	for _, file := range sources {
		text := withoutGroups(hidden, file.text)
		if l.suites {
			text = withoutSkippedSuites(text)
		}
		for _, name := range testsIn(declaration, text) {
			anywhere[name] += file.weight
			if collected.MatchString(file.path) {
				inCollected[name] += file.weight
			}
		}
	}
	stays := func(name string) bool { return anywhere[name] <= 0 && inCollected[name] <= 0 }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(anywhere)), stays)
}

func withoutGroups(pattern *regexp.Regexp, text string) string {
	var kept strings.Builder
	from := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if slices.Max(match[2:]) >= 0 {
			kept.WriteString(text[from:match[0]])
			from = match[1]
		}
	}
	return kept.String() + text[from:]
}

// withoutSkippedSuites drops each skipped suite's call, up to its closing parenthesis.
func withoutSkippedSuites(text string) string {
	const skippedSuite = `\b(?:(?:describe|context|suite)(?:\.\w+)*\.(?:skip|todo|fixme)|xdescribe|xcontext)\b`
	tokens := regexp.MustCompile("(" + skippedSuite + ")|[()]|" + script)
	var kept strings.Builder
	from, depth, skipping := 0, 0, false
	for _, match := range tokens.FindAllStringSubmatchIndex(text, -1) {
		token := text[match[0]:match[1]]
		switch {
		case !skipping && match[2] >= 0:
			kept.WriteString(text[from:match[0]])
			from, skipping = match[0], true
		case skipping && token == "(":
			depth++
		case skipping && token == ")":
			depth = max(0, depth-1)
			// In describe.skip.each(table)(...) a second call follows.
			if depth == 0 && !strings.HasPrefix(text[match[1]:], "(") {
				from, skipping = match[1], false
			}
		}
	}
	if skipping {
		return kept.String()
	}
	return kept.String() + text[from:]
}

func testsIn(pattern *regexp.Regexp, content string) []string {
	var names []string
	for _, match := range pattern.FindAllStringSubmatch(content, -1) {
		// A formatter may change the quotes.
		names = append(names, strings.Trim(strings.Join(match[1:], ""), "\"'`"))
	}
	return names
}
