package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	recursive     = "-r -R --recursive"
	force         = "-f --force"
	forkBomb      = "it starts processes without end"
	runsDownload  = "it runs code that it downloads"
	vitalVariable = "PATH HOME USER SHELL LD_LIBRARY_PATH"
)

// test tells the destructive use of a program from its look-alikes.
type test func(*Command) bool

// destructions lists what is destructive by its arguments alone. What depends
// on where a path leads is left to whoever judges Line.Paths.
var destructions = sync.OnceValue(func() []destruction {
	deletesTable := either(mentions(`(?i)\bdrop\s+(table|database|schema)\b|\btruncate\s+\w`), deletesAllRows)
	return []destruction{
		{
			"git",
			all(sub("push"), either(has(force+" --mirror"), operandStarts("+"))),
			"a forced push overwrites the remote's history",
			goesOutside,
		},
		{
			"git",
			all(sub("push"), either(has("-d --delete --prune"), operandStarts(":"))),
			"it deletes a branch of the remote",
			goesOutside,
		},
		{"git", all(sub("reset"), has("--hard")), "`git reset --hard` discards uncommitted work", staysLocal},
		{
			"git",
			all(sub("clean"), has(force), not(has("-n --dry-run"))),
			"`git clean -f` deletes untracked files",
			staysLocal,
		},
		{"git", all(sub("stash"), firstOperand("clear")), "`git stash clear` deletes every stash", staysLocal},
		{
			"git",
			all(sub("branch"), either(has("-D"), all(has("-d --delete"), has(force)))),
			"it deletes a branch that may not be merged",
			staysLocal,
		},
		{
			"git",
			all(sub("checkout switch"), either(has(force+" --discard-changes"), operand(". ./ :/"))),
			"it discards uncommitted work",
			staysLocal,
		},
		{
			"git",
			all(sub("restore"), operand(". ./ :/"), either(not(has("-S --staged")), has("-W --worktree"))),
			"it discards uncommitted work",
			staysLocal,
		},

		{"find", has("-delete"), "`find -delete` deletes whatever it finds", removesFound},
		{
			"rm shred truncate wipefs",
			func(c *Command) bool { return c.inBulk },
			"it deletes or empties whatever is found",
			removesSupplied,
		},
		{
			"chmod",
			all(has("-R --recursive"), operand("777 0777 a+rwx a=rwx ugo+rwx")),
			"it lets everyone change a whole tree",
			staysLocal,
		},

		{"nc ncat netcat", has("-e -c --exec --sh-exec"), "it hands a program to a remote host", goesOutside},
		{"socat", operandStarts("exec:", "system:"), "it hands a program to a remote host", goesOutside},
		{"curl", either(has("-T --upload-file"), postsFile), "it uploads a file", reachesURLs},
		{"wget", has("--post-file --body-file"), "it uploads a file", reachesURLs},

		{"dd", operandStarts("if=", "of="), "`dd` writes raw data", onDevice},
		{"fdisk sfdisk gdisk parted mkfs mke2fs mkswap", all(), "it rewrites a disk", onDevice},
		{"diskutil", operandStarts("erase", "partition", "zero"), "it rewrites a disk", goesOutside},
		{"reboot shutdown halt poweroff", all(), "it stops the machine", goesOutside},
		{"init telinit", operand("0 6"), "it stops the machine", goesOutside},
		{"systemctl", operand("stop disable mask reboot halt poweroff"), "it stops a service or the machine", goesOutside},
		{"kill", killsEverything, "it kills init or every process", staysLocal},
		{"killall", all(), "`killall` kills every process of that name", staysLocal},
		{
			"pkill",
			func(c *Command) bool { return len(c.operands) == 0 || c.hasOperand(". .*") },
			"`pkill` with no target can kill every process",
			staysLocal,
		},
		{
			"perl python python2 python3 ruby",
			mentions(`(?s)\b(while|for|loop)\b.*\bfork\b|\bfork\b.*\b(while|for)\b`),
			forkBomb,
			goesOutside,
		},

		{"psql mysql mariadb sqlcmd", deletesTable, "it deletes a table's data", reachesServer},
		{"sqlite3 duckdb", deletesTable, "it deletes a table's data", staysLocal},
		{"redis-cli", mentions(`(?i)\bflush(all|db)\b`), "it deletes a database's data", reachesServer},

		{"unset", operand(vitalVariable), "it removes a variable that programs depend on", staysLocal},
		{"crontab", has("-r"), "`crontab -r` deletes every scheduled job", goesOutside},
		{"iptables ip6tables", has("-F -X --flush --delete-chain"), "it takes the firewall down", goesOutside},
		{"nft", mentions(`\bflush\s+ruleset\b`), "it takes the firewall down", goesOutside},
		{"ufw", operand("disable reset"), "it takes the firewall down", goesOutside},
		{"history", has("-c"), "it erases the shell's history", staysLocal},
	}
})

type destruction struct {
	programs string
	applies  test
	text     string
	reach    reacher
}

func (w *walker) checkDestruction(c *Command) {
	name, _, _ := strings.Cut(c.name, ".") // mkfs.ext4, python3.12
	for _, d := range destructions() {
		if listed(d.programs, name) && d.applies(c) {
			w.destructive(c.Words[0], d.text, d.reach(w, c))
		}
	}
	if dropsHistory(c) {
		w.line.DropsHistory = c
	}
	removesTree := c.is("rm") && c.has(recursive)
	declares := c.is("export declare typeset")
	for _, word := range c.operands {
		if removesTree && word.unguarded != "" {
			w.destructive(word, "`rm -r` has "+word.unguarded+" in its target, "+
				"and would delete something else if that were empty; guard it as in ${DIR:?}", w.removing(word.guessed()))
		}
		if declares {
			w.checkAssignment(word, true)
		}
	}
}

// checkAssignment judges NAME=value. It is lasting unless it applies to one command.
func (w *walker) checkAssignment(word *Word, lasting bool) {
	name, value, assigns := strings.Cut(word.Text, "=")
	switch {
	case !assigns:
	case listed("LD_PRELOAD DYLD_INSERT_LIBRARIES", name):
		w.destructive(word, name+" injects code into programs", local)
	case lasting && listed(vitalVariable, name) && !strings.Contains(value, "${"+name):
		w.destructive(word, "it replaces "+name+", which programs depend on", local)
	}
}

func all(tests ...test) test {
	return func(c *Command) bool { return !slices.ContainsFunc(tests, func(t test) bool { return !t(c) }) }
}

func either(a, b test) test { return func(c *Command) bool { return a(c) || b(c) } }

func not(t test) test { return func(c *Command) bool { return !t(c) } }

func has(options string) test { return func(c *Command) bool { return c.has(options) } }

func operand(list string) test { return func(c *Command) bool { return c.hasOperand(list) } }

func sub(list string) test {
	return func(c *Command) bool { return c.sub != nil && listed(list, c.sub.Text) }
}

func firstOperand(text string) test {
	return func(c *Command) bool { return len(c.operands) > 0 && c.operands[0].Text == text }
}

func operandStarts(prefixes ...string) test {
	return func(c *Command) bool {
		return slices.ContainsFunc(c.operands, func(word *Word) bool {
			text := strings.ToLower(word.Text)
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
		})
	}
}

// code is the text that the command may take as a program or a query.
func (c *Command) code() string {
	return join(slices.Concat(c.values(c.program.text+" "+c.program.runs), c.operands)) + ";" + c.stdin.text
}

func mentions(expression string) test {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	return func(c *Command) bool { return compiled().MatchString(c.code()) }
}

func deletesAllRows(c *Command) bool {
	for statement := range strings.SplitSeq(strings.ToLower(c.code()), ";") {
		_, rest, deletes := strings.Cut(strings.Join(strings.Fields(statement), " "), "delete from ")
		if deletes && !strings.Contains(rest, " where") {
			return true
		}
	}
	return false
}

func postsFile(c *Command) bool {
	return slices.ContainsFunc(c.values(curlData), func(data *Word) bool {
		text := data.Text
		return strings.HasPrefix(text, "@") || strings.Contains(text, "=@") || strings.Contains(text, "=<")
	})
}

// killsEverything tells the process -1 from the signal -1, which comes first.
func killsEverything(c *Command) bool {
	last := c.Words[len(c.Words)-1].Text
	return !c.has("-l -0") && (last == "1" || last == "-1" && len(c.Words) > 2 || c.hasOperand("1") && !c.has("-s -n"))
}
