package shell

import (
	"net"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Scope says where a destructive command does its harm.
type Scope int

// The scopes.
const (
	Outside Scope = iota // on other hosts, or to the machine itself
	Local                // to the files, processes and variables that the command has at hand
	Servers              // to a server that it connects to
)

// Reach is how far a destructive command's harm goes.
type Reach struct {
	Scope Scope
	// Trees are what a Local command may remove with all that is in them, beyond Line.Paths.
	Trees []Path
	// Addresses are the Servers as host:port, if the line tells. A port that it does not tell is empty.
	Addresses []string
}

var (
	outside = Reach{}
	local   = Reach{Scope: Local}
)

// reacher works out the reach of one kind of destructive command.
type reacher func(*walker, *Command) Reach

func goesOutside(*walker, *Command) Reach { return outside }

func staysLocal(*walker, *Command) Reach { return local }

func reachesServer(*walker, *Command) Reach { return Reach{Scope: Servers} }

// onDevice tells a disk from a file that holds an image of one.
func onDevice(_ *walker, c *Command) Reach {
	for _, word := range c.operands {
		target := path.Clean(strings.TrimPrefix(word.guessed(), "of="))
		if strings.HasPrefix(target, "/dev/") && !listed("/dev/null /dev/stdout /dev/stderr", target) {
			return outside
		}
	}
	return local
}

// reachesURLs takes each operand for a URL, but for a short number, which is some option's value.
func reachesURLs(_ *walker, c *Command) Reach {
	reach := Reach{Scope: Servers}
	for _, word := range c.operands {
		if len(word.Text) < 5 && strings.Trim(word.Text, "0123456789") == "" {
			continue
		}
		reach.Addresses = append(reach.Addresses, addressOf(word.Text))
	}
	if reach.Addresses == nil {
		return outside
	}
	return reach
}

func addressOf(text string) string {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	text, _, hasVariablePort := strings.Cut(text, ":${")
	parsed, err := url.Parse(text)
	switch {
	case err != nil:
		return text
	case hasVariablePort || parsed.Port() != "":
		return net.JoinHostPort(parsed.Hostname(), parsed.Port())
	default:
		return net.JoinHostPort(parsed.Hostname(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	}
}

// socketReach reads /dev/tcp/HOST/PORT.
func socketReach(word *Word) Reach {
	host, port, _ := strings.Cut(word.Text[len("/dev/tcp/"):], "/")
	return Reach{Scope: Servers, Addresses: []string{net.JoinHostPort(host, port)}}
}

// removing is the reach of a command that may remove some trees. A name in them may be a wildcard.
func (w *walker) removing(trees ...string) Reach {
	reach := local
	for _, tree := range trees {
		for _, dir := range w.dirs {
			if tree != "" && w.spend(len(dir)) {
				reach.Trees = append(reach.Trees, Path{Word: &Word{Text: tree, Glob: tree}, Dir: dir, Access: RemoveTree})
			}
		}
	}
	return reach
}

func removesFound(w *walker, c *Command) Reach { return w.removing(c.foundWhole()...) }

// removesSupplied looks at the find that runs the command, or at what feeds the xargs that does.
func removesSupplied(w *walker, _ *Command) Reach {
	for i, c := range slices.Backward(w.line.Commands) {
		switch {
		case !w.spend(1) || c.inBulk:
		case c.is("find"):
			return removesFound(w, c)
		case c.is("xargs"):
			return w.removing(guessOutput(w.line.Commands[:i]))
		default:
			return local
		}
	}
	return local
}

const (
	findNames = "-name -iname -path -ipath -wholename"
	// findFilters are the other tests that leave most files out.
	findFilters = "-regex -iregex -lname -empty -size -newer -newermt -mtime -mmin -atime -amin -ctime -cmin " +
		"-perm -executable -links -inum -samefile -xtype"
)

// foundWhole lists the trees of which a find finds all or nearly all: .git if it
// looks for that, and where it starts unless a test picks some files out.
func (c *Command) foundWhole() (trees []string) {
	words := c.Words[1:]
	for len(words) > 0 && listed("-H -L -P -E -x", words[0].Text) {
		words = words[1:]
	}
	for len(words) > 0 && !strings.HasPrefix(words[0].Text, "-") && !listed("( !", words[0].Text) {
		trees, words = append(trees, words[0].guessed()), words[1:]
	}
	if trees == nil {
		trees = []string{"."}
	}
	picks, negated := false, false
	for i, word := range words {
		value := ""
		if i+1 < len(words) {
			value = words[i+1].Text
		}
		switch {
		case word.Text == "-prune":
			picks = false
		case negated:
		case listed(findNames, word.Text) && slices.Contains(strings.Split(strings.TrimRight(value, "*"), "/"), ".git"):
			if !slices.ContainsFunc(words[i:], func(later *Word) bool { return later.Text == "-prune" }) {
				return []string{".git"}
			}
		case listed(findNames, word.Text):
			picks = picks || strings.Trim(value, "*./") != ""
		case listed(findFilters, word.Text), word.Text == "-type" && value == "l":
			picks = true
		}
		negated = listed("! -not", word.Text)
	}
	if picks {
		return slices.DeleteFunc(trees, func(tree string) bool { return !slices.Contains(strings.Split(tree, "/"), ".git") })
	}
	return trees
}

// dropsHistory tells the git commands that delete from .git, other than the destructive ones.
func dropsHistory(c *Command) bool {
	switch c.title() {
	case "git stash":
		return firstOperand("drop")(c)
	case "git reflog":
		return c.hasOperand("expire delete drop")
	case "git gc":
		return c.has("--prune")
	case "git update-ref", "git tag":
		return c.has("-d --delete")
	case "git prune":
		return !c.has("-n --dry-run")
	}
	return listed("filter-branch filter-repo", strings.TrimPrefix(c.title(), "git "))
}
