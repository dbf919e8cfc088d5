package search

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"agentrc/tools"
)

var (
	listAliases = []string{
		"glob", "ls", "find", "list", "list_dir", "list_directory", "find_files", "file_search", "glob_file_search",
	}
	grepAliases = []string{
		"grep_files", "grep_search", "rg", "ripgrep", "search", "search_files", "search_file_content", "search_code",
	}
)

// maxDepth is the greatest depth that is spelled out as a glob. A greater one lists everything.
const maxDepth = 16

// extensions has those of rg's file types that are more than their own name.
var extensions = map[string]string{
	"c": "c,h", "cpp": "cpp,cc,cxx,hpp,hh,hxx,h", "csharp": "cs", "css": "css,scss", "elixir": "ex,exs",
	"golang": "go", "haskell": "hs", "html": "html,htm", "javascript": "js,jsx,mjs,cjs,vue", "js": "js,jsx,mjs,cjs,vue",
	"kotlin": "kt,kts", "markdown": "md,mdx,markdown", "md": "md,mdx,markdown", "perl": "pl,pm", "protobuf": "proto",
	"py": "py,pyi", "python": "py,pyi", "ruby": "rb", "rust": "rs", "sh": "sh,bash,zsh", "shell": "sh,bash,zsh",
	"ts": "ts,tsx,mts,cts", "typescript": "ts,tsx,mts,cts", "yaml": "yaml,yml",
}

// adaptCommon rewrites what both tools take.
func adaptCommon(args tools.Args) error {
	args.Rename("path", "dir_path", "directory", "dir", "folder", "file_path", "file", "target_directory", "root")
	args.Rename("limit", "head_limit", "max_results", "max_matches")
	offset, _, err := tools.Take[int](args, "offset")
	if offset > 0 {
		return errors.New("it takes no offset; narrow the search, or raise limit")
	}
	return err
}

func adaptList(name string, args tools.Args) error {
	args.Rename("pattern", "glob", "glob_pattern", "file_pattern", "include", "query", "name")
	// Dot files are always listed, and to list more than was asked for loses nothing.
	args.Drop("all", "show_hidden", "include_hidden", "ignore")
	if name == "list_dir" && string(args["offset"]) == "1" { // Codex counts from 1
		args.Drop("offset")
	}
	glob, globErr := takeGlob(args, "pattern")
	recursive, _, recursiveErr := tools.Take[bool](args, "recursive")
	depth, _, depthErr := tools.Take[int](args, "depth", "max_depth")
	switch {
	case depth > 0 && depth <= maxDepth && !strings.Contains(glob, "/") && !strings.HasPrefix(glob, "!"):
		glob = downTo(depth, cmp.Or(glob, "*"))
	case glob == "" && (recursive || depth > 0):
		glob = "**"
	}
	if glob != "" {
		tools.Set(args, "pattern", glob)
	}
	return errors.Join(globErr, recursiveErr, depthErr, adaptCommon(args))
}

// downTo gives the glob for a name that is at most so many levels down.
func downTo(depth int, name string) string {
	levels := make([]string, depth)
	for i := range levels {
		levels[i] = strings.Repeat("*/", i)
	}
	return "./{" + strings.Join(levels, ",") + "}" + name
}

// takeGlob makes one glob of a list, or of several with commas or spaces between them.
func takeGlob(args tools.Args, name string) (string, error) {
	var globs []string
	if json.Unmarshal(args[name], &globs) == nil {
		args.Drop(name)
		return eitherGlob(globs)
	}
	glob, _, err := tools.Take[string](args, name)
	parts := strings.FieldsFunc(glob, func(char rune) bool { return char == ',' || char == ' ' })
	if len(parts) < 2 || strings.ContainsAny(glob, "{[") {
		return glob, err
	}
	for _, part := range parts {
		if !strings.Contains(part, "*.") {
			return glob, nil // the space or comma is part of a name
		}
	}
	return eitherGlob(parts)
}

func eitherGlob(globs []string) (string, error) {
	if len(globs) < 2 {
		return strings.Join(globs, ""), nil
	}
	for i, glob := range globs {
		if strings.HasPrefix(glob, "!") || leavesFolder(glob) {
			return "", fmt.Errorf("%.80q cannot be joined with other globs; give it a call of its own", glob)
		}
		if !strings.Contains(glob, "/") {
			globs[i] = "**/" + glob
		}
	}
	return "{" + strings.Join(globs, ",") + "}", nil
}

func adaptGrep(name string, args tools.Args) error {
	// Lines are always numbered and shown whole, and folders are searched to the bottom.
	args.Drop("-n", "line_numbers", "-o", "-r", "recursive", "-E")
	// The output options are read first, so that -c (count) is not taken for -C (context).
	return errors.Join(
		adaptOutput(name, args), adaptContext(args), adaptPattern(args), adaptFiles(args), adaptCommon(args))
}

func adaptOutput(name string, args tools.Args) error {
	if string(args["-c"]) == "true" {
		delete(args, "-c")
		tools.Set(args, "count", true)
	}
	args.Rename("files_only", "-l", "files_with_matches", "names_only")
	mode, _, err := tools.Take[string](args, "output_mode")
	if name == "grep_files" && args["files_only"] == nil {
		mode = cmp.Or(mode, "files")
	}
	switch mode {
	case "", "content":
	case "files_with_matches", "files":
		tools.Set(args, "files_only", true)
	case "count":
		tools.Set(args, "count", true)
	default:
		return fmt.Errorf("there is no output_mode %.40q; use files_only, count or neither", mode)
	}
	return err
}

// adaptContext shows as many lines on both sides as were asked for on either.
func adaptContext(args tools.Args) error {
	names := "context context_lines -C -A -B before after before_context after_context context_before context_after"
	most := 0
	for name := range strings.FieldsSeq(names) {
		lines, _, err := tools.Take[int](args, name)
		if err != nil {
			return err
		}
		most = max(most, lines)
	}
	if most > 0 {
		tools.Set(args, "context", most)
	}
	return nil
}

func adaptPattern(args tools.Args) error {
	// regex may hold the pattern, or say what kind it is.
	if args["pattern"] == nil && args["query"] == nil {
		args.Rename("pattern", "regex", "regexp")
	}
	pattern, found, err := tools.Take[string](args, "pattern", "query", "search", "search_term", "text", "-e")
	flag := func(byDefault bool, name string, aliases ...string) bool {
		value, given, flagErr := tools.Take[bool](args, name, aliases...)
		err = errors.Join(err, flagErr)
		return value || !given && byDefault
	}
	literal, isRegexp := flag(false, "literal", "fixed_strings", "-F"), flag(true, "regex", "is_regex", "is_regexp")
	ignoreCase, matchCase := flag(false, "ignore_case", "-i", "case_insensitive"), flag(true, "case_sensitive")
	if literal || !isRegexp {
		pattern = regexp.QuoteMeta(pattern)
	}
	if flag(false, "whole_word", "-w") {
		pattern = `\b(?:` + pattern + `)\b`
	}
	if pattern != "" && (ignoreCase || !matchCase) {
		pattern = "(?i)" + pattern
	}
	if flag(false, "multiline", "-U") && maySpanLines(pattern) {
		return errMultiline
	}
	if found {
		tools.Set(args, "pattern", pattern)
	}
	return err
}

// maySpanLines is false only for a pattern to which multiline would make no difference.
func maySpanLines(pattern string) bool {
	spanning := regexp.MustCompile(`\\[nsWDpPx0]|\[\^|\[:|[.\n]`)
	return spanning.MatchString(strings.NewReplacer(`\\`, "", `\.`, "").Replace(pattern))
}

func adaptFiles(args tools.Args) error {
	args.Rename("glob", "include", "includes", "include_pattern", "file_pattern", "file_glob", "glob_pattern")
	glob, globErr := takeGlob(args, "glob")
	kind, _, kindErr := tools.Take[string](args, "type", "file_type")
	kind = strings.ToLower(strings.TrimLeft(kind, "*."))
	suffixes := cmp.Or(extensions[kind], kind)
	ofKind := "*.{" + suffixes + "}"
	switch {
	case kind == "":
	case glob == "":
		glob = ofKind
	case strings.HasPrefix(glob, "!"):
		return fmt.Errorf("give type or a negated glob, not both; the glob %q picks that type", ofKind)
	case strings.HasSuffix(glob, "/") || path.Base(glob) == "**":
		glob = strings.TrimSuffix(glob, "**") + "**/" + ofKind
	case strings.HasSuffix(glob, "*") && !strings.Contains(path.Base(glob), "."):
		glob += strings.TrimPrefix(ofKind, "*")
	case !picksOnly(glob, suffixes):
		return fmt.Errorf("give type or glob, not both; the glob %q picks that type", ofKind)
	}
	if glob != "" {
		tools.Set(args, "glob", glob)
	}
	return errors.Join(globErr, kindErr)
}

// picksOnly reports whether a glob ends in nothing but some of suffixes, which has commas between them.
func picksOnly(glob, suffixes string) bool {
	ending := path.Ext(glob)
	if ending == "" || strings.Contains(strings.TrimSuffix(glob, ending), "{") {
		return false
	}
	for suffix := range strings.SplitSeq(strings.Trim(ending, ".{}"), ",") {
		if !slices.Contains(strings.Split(suffixes, ","), suffix) {
			return false
		}
	}
	return true
}
