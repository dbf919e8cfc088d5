package shell

import (
	"strings"
	"sync"
)

// role says what a program does with its operands.
type role int

const (
	uses     role = iota // nothing is known
	prints               // they are text, not paths
	reads                // it only reads them
	filters              // the first is a pattern or script, and it reads the rest
	writes               // it creates or changes them
	removes              // it deletes them
	copies               // it writes the last
	moves                // it writes the last and deletes the rest
	archives             // tar

	// With the roles below, the options end at the first operand.

	hasSubcommands // the first picks an entry named "program subcommand", else "program *"
	wraps          // they are a command, which it merely starts
	launches       // they are a command of the project's, which it sets up
	evaluates      // they are joined into a line of shell
	isShell        // the first is a script
	interprets     // the first is a script in another language
)

func (r role) passesOn() bool { return r >= hasSubcommands }

// program describes how some programs read their arguments. Each list of
// options is space-separated. An option that takes a value is in exactly one list.
type program struct {
	names string
	role  role
	// skip counts the operands before the command, as the 5 in `timeout 5 make`.
	skip int
	// wordOptions marks -name as one option, not four. Its lists use one dash.
	wordOptions bool

	valued string // the value may be a path
	text   string // the value is never a path
	writes string // the value is a file to write
	runs   string // the value picks or is code to run
	shell  string // the value is a line of shell

	flags     string // flags whose names start a longer option's
	inPlace   string // flags that make it write its operands
	runsFlags string // flags that make it run another program
	noPattern string // options with which a filter's first operand is a file too
}

const (
	gitLogText = "--grep --author --committer --since --until -S -G"
	gitRemote  = "--upload-pack --receive-pack --exec"
	grepText   = "-e --regexp -A -B -C -m"
)

var programs = []program{
	{
		names: "echo, tr, seq, sleep, basename, dirname, expr, which, type, true, false, kill, export, unset",
		role:  prints,
	},
	{names: "printf", role: prints, runs: "-v"},
	{
		names: "cat, ls, head, tail, wc, stat, du, diff, cmp, comm, nl, od, hexdump, " +
			"realpath, readlink, md5sum, sha1sum, sha256sum, shasum, test, [",
		role: reads,
	},
	{names: "file", role: reads, inPlace: "-C --compile"},
	{names: "cut, paste", role: reads, text: "-d --delimiter"},
	{names: "tree", role: reads, text: "-I -P", writes: "-o"},
	{names: "sort", role: reads, text: "-t -k", writes: "-o --output", runs: "--compress-program"},
	{names: "less", role: reads, writes: "-o -O --log-file --LOG-FILE"},
	{names: "uniq, xxd", role: copies, text: "-f -s -l"},
	{
		names:     "grep, egrep, fgrep",
		role:      filters,
		valued:    "-f --file",
		text:      grepText + " --exclude --exclude-dir",
		noPattern: "-e -f --regexp --file",
	},
	{
		names:     "rg",
		role:      filters,
		valued:    "-f --file -g --glob",
		text:      grepText + " -t -T -r --type --replace",
		runs:      "--pre --hostname-bin",
		noPattern: "-e -f --regexp --file --files",
	},
	{
		names:     "sed, gsed",
		role:      filters,
		text:      "-e --expression -l --line-length",
		runs:      "-f --file",
		inPlace:   "-i -I --in-place",
		noPattern: "-e -f --expression --file",
	},
	{
		names:     "awk, gawk, mawk, nawk",
		role:      filters,
		text:      "-F -v -e --source --assign --field-separator",
		runs:      "-f --file -E --exec -W -i --include -l --load",
		noPattern: "-e -f -E --source --file --exec",
	},
	{names: "jq", role: filters, noPattern: "-f --from-file"},
	{names: "yq", role: uses, inPlace: "-i --inplace"},
	{
		names:       "find",
		role:        reads,
		wordOptions: true,
		text:        "-name -iname -path -ipath -regex -iregex -printf",
		writes:      "-fprint -fprint0 -fprintf -fls",
		runs:        findActions,
	},
	{names: "fd, fdfind", role: reads, runs: fdActions},

	{names: "touch, mkdir, tee, chmod, chown, chgrp, shred, wipefs", role: writes},
	{names: "truncate", role: writes, text: "-s --size"},
	{names: "rm, rmdir, unlink", role: removes},
	{names: "cp, ln", role: copies, writes: "-t --target-directory"},
	{names: "install", role: copies, text: "-m -o -g", writes: "-t --target-directory", runs: "--strip-program"},
	{names: "mv", role: moves, writes: "-t --target-directory"},
	{
		names:  "rsync",
		role:   copies,
		text:   "--exclude",
		writes: "--log-file --write-batch",
		shell:  "-e --rsh --rsync-path",
	},
	{names: "scp", role: copies, valued: "-i -P", runs: "-S -o -F"},
	{
		names:  "tar, gtar, bsdtar",
		role:   archives,
		valued: "-f --file -C --directory -T -X",
		text:   "--exclude",
		runs:   "--checkpoint-action --rsh-command",
		shell:  "-I --use-compress-program --to-command -F --info-script --new-volume-script",
	},
	{names: "unzip", writes: "-d"},
	{names: "zip", runsFlags: "-T --unzip-command"},
	{names: "patch", writes: "-o --output"},
	{names: "split", shell: "--filter"},
	{names: "man", shell: "-P --pager", runsFlags: "-H --html"},
	{
		names:  "curl",
		valued: curlData + " -T --upload-file -H --header -b --cookie",
		flags:  "--head",
		text:   "-X --request -A -u -e -m -x -w",
		writes: "-o --output --output-dir -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr",
		runs:   "-K --config",
	},
	{
		names:  "wget",
		valued: "--post-file --body-file",
		writes: "-O --output-document -o --output-file -a -P --directory-prefix",
		runs:   "-e --execute --use-askpass --config",
	},
	{names: "nc, ncat, netcat", runs: "-e --exec", shell: "-c --sh-exec"},
	{names: "psql", text: "-c --command", writes: "-o --output"},
	{names: "mysql, mariadb", text: "-e --execute"},
	{names: "pkill", text: "-u -U -g -G -P -s -t"},

	{names: "make, gmake", valued: "-C --directory -f --file", runs: "--eval -E"},
	{names: "cc, c++, gcc, g++, clang, clang++", wordOptions: true, writes: "-o", runs: "-wrapper -fplugin"},
	{names: "gofmt, java, terraform, tofu, ffmpeg, openssl, xcodebuild", wordOptions: true},
	{names: "go", role: hasSubcommands, wordOptions: true, valued: "-C"},
	{
		names:       "go *",
		wordOptions: true,
		text:        "-run -bench -skip -fuzz",
		runs:        "-exec -toolexec -vettool -fixtool",
		writes:      "-o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace -outputdir",
	},
	{names: "go env", wordOptions: true, runs: "-w"},
	{names: "cargo", text: "--target", runs: "--config", writes: "--target-dir"},
	{names: "pytest", text: "-k -m", writes: "--junitxml --junit-xml --basetemp"},
	{names: "gh", role: hasSubcommands},
	{names: "gh *", text: "--title --body --jq --search"},
	{names: "gh api", valued: "-F --field --input", role: prints},

	{
		names:     "git",
		role:      hasSubcommands,
		valued:    "-C --git-dir --work-tree --namespace --attr-source --super-prefix --shallow-file",
		runs:      "-c --config-env",
		runsFlags: "--exec-path",
	},
	{names: "git *", writes: "--output", runs: gitRemote},
	{
		names:     "git log, git show, git diff, git shortlog, git whatchanged",
		text:      gitLogText,
		writes:    "--output",
		runsFlags: "--ext-diff",
	},
	{names: "git commit, git tag, git merge, git notes", valued: "-F --file", text: "-m --message"},
	{names: "git stash", text: "-m --message", writes: "--output"},
	{
		names:     "git grep",
		role:      filters,
		valued:    "-f",
		text:      grepText,
		runsFlags: "-O --open-files-in-pager",
		noPattern: "-e -f",
	},
	{names: "git clone", runs: gitRemote + " -u -c --config --template"},
	{names: "git init", runs: "--template"},
	{names: "git rebase", text: "-X -s", shell: "-x --exec"},
	{names: "git archive, git format-patch", writes: "-o --output --output-directory", runs: gitRemote},
	{names: "git clean", text: "-e --exclude"},
	{names: "git rm, git mv", role: writes},
	{names: "git bisect, git submodule", role: hasSubcommands},
	{names: "git bisect run", role: evaluates},
	{names: "git submodule foreach", role: evaluates},

	{names: "env", role: wraps, text: "-u --unset -a --argv0", runs: "-C --chdir -P", shell: "-S --split-string"},
	{
		names: "sudo, doas",
		role:  wraps,
		text:  "-u --user -g --group -h --host -p --prompt -C -r --role -t --type -T -U",
		runs:  "-D --chdir -R --chroot",
	},
	{names: "command, builtin, nohup, setsid, busybox, unbuffer, chronic, unshare, nsenter", role: wraps},
	{names: "exec", role: wraps, text: "-a"},
	{names: "nice, ionice", role: wraps, text: "-n -c --adjustment --class --classdata"},
	{names: "caffeinate", role: wraps, text: "-t -w"},
	{names: "stdbuf", role: wraps, text: "-i -o -e --input --output --error"},
	{names: "time", role: wraps, text: "-f --format", writes: "-o --output"},
	{names: "strace, ltrace", role: wraps, text: "-e -p -s -u", writes: "-o --output"},
	{names: "timeout, gtimeout", role: wraps, skip: 1, valued: "-s --signal -k --kill-after"},
	{names: "chroot, chrt, taskset", role: wraps, skip: 1},
	{names: "flock", role: wraps, skip: 1, text: "-w --timeout -E", shell: "-c --command"},
	{
		names:  "xargs",
		role:   wraps,
		valued: "-a --arg-file --max-args --max-procs --max-chars --delimiter",
		text:   "-I -J -n -P -L -s -d -E",
	},
	{names: "su, runuser, script", shell: "-c --command"},
	{names: "eval", role: evaluates},
	{names: "watch", role: evaluates, text: "-n --interval"},
	{names: "parallel", role: evaluates, text: "-j --jobs -n"},
	{names: "ssh", role: evaluates, skip: 1, valued: "-i", text: "-p -l -L -R -D -J -b -c -m -W", runs: "-o -F"},
	{names: "npx, bunx, uvx", role: launches, valued: "-p --package --from --with", shell: "-c --call"},
	{
		names:  "npm, pnpm, yarn",
		role:   hasSubcommands,
		valued: "--prefix -C --dir --cwd --filter --workspace",
		runs:   packageRuns,
	},
	{names: "npm *, pnpm *, yarn *", runs: packageRuns},
	{names: "uv, poetry, pipenv, pdm, bundle", role: hasSubcommands, valued: "--directory --project -C"},
	{
		names:  "npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx",
		role:   launches,
		valued: "--package",
		shell:  "-c --call",
	},
	{
		names:  "uv run, poetry run, pipenv run, pdm run, bundle exec",
		role:   launches,
		valued: "--with --python -p --project --extra --group --env-file",
	},

	{
		names: "sh, bash, zsh, dash, ksh, mksh, ash, fish, csh, tcsh",
		role:  isShell,
		text:  "-o -O",
		runs:  "--rcfile --init-file",
	},
	{names: "source, .", role: isShell},
	{names: "python, pypy", role: interprets, valued: "-m", text: "-W -X", runs: "-c"},
	{names: "node, nodejs, bun, deno", role: interprets, runs: "-e --eval -p --print -r --require --import"},
	{names: "perl, ruby", role: interprets, valued: "-I", runs: "-e -E -M -r", inPlace: "-i"},
	{names: "php", role: interprets, runs: "-r"},
	{names: "lua, luajit, osascript, rscript", role: interprets, runs: "-e"},
}

const (
	findActions = "-exec -execdir -ok -okdir"
	fdActions   = "-x -X --exec --exec-batch"
	curlData    = "-d --data --data-binary --data-ascii --data-urlencode --json -F --form"
	packageRuns = "--script-shell --node-options"
)

var programsByName = sync.OnceValue(func() map[string]*program {
	byName := map[string]*program{}
	for i := range programs {
		for name := range strings.SplitSeq(programs[i].names, ", ") {
			byName[name] = &programs[i]
		}
	}
	return byName
})

// programNamed returns the entry for the first of the names that has one, else an empty one.
func programNamed(names ...string) *program {
	for _, name := range names {
		if p := programsByName()[name]; p != nil {
			return p
		}
	}
	return &program{}
}
