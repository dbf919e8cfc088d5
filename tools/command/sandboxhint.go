package command

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// symptom is how programs report one of the sandbox's limits.
type symptom struct {
	limit string
	signs []string
}

var symptoms = []symptom{
	{
		"only the workspace, $TMPDIR and the caches can be written, less .env files, protected paths, " +
			"the agent's configuration and git's hooks and settings; a command that only reads can change nothing",
		[]string{"read-only file system", "erofs", "operation not permitted"},
	},
	{
		"secrets, protected paths, the agent's configuration, git's hooks and settings, " +
			"and the folders that hold them cannot be removed, renamed or replaced",
		[]string{"device or resource busy", "ebusy"},
	},
	{
		"git's settings were not changed, whatever is said next, so an installer such as husky turned on no hooks; " +
			"the rest of the work may be done",
		[]string{"could not write config file", "could not lock config file"},
	},
	{
		"secrets, most of home, the agent's data and the system's sockets are hidden",
		[]string{"permission denied", "eacces", "docker daemon", "docker.sock"},
	},
	{
		"signing keys, ssh-agent and gpg-agent are out of reach; keep signing on",
		[]string{
			"authentication agent", "connecting to agent", "failed to sign", "signing failed",
			"load public key", "get agent socket", "failed to write commit object", "unable to sign",
		},
	},
	{
		"other machines can be reached only by programs that use the proxy in $https_proxy, if there is one",
		[]string{
			"network is unreachable", "enetunreach", "could not resolve", "name resolution",
			"eai_again", "enotfound", "no such host", "unknownhostexception",
		},
	},
	{
		"on Linux, localhost has only the servers that commands started, and those in sandbox { ports = { PORT } }",
		[]string{"connection refused", "econnrefused", "failed to connect"},
	},
	{
		"a change to a file waits until undo has kept the old state, and a signal can fail it meanwhile; " +
			"that is rare and no fault of the code, so try again in the sandbox",
		[]string{"interrupted system call", "eintr"},
	},
}

// overlap is more than the longest sign, which may be cut between two writes.
const overlap = 64

// stopWatcher looks in a confined command's output for signs that the sandbox was in its way.
type stopWatcher struct {
	recent []byte
	// cut is set once recent starts in the midst of the output, at a place that has been looked at.
	cut bool
	// mentioned and reported are sets of indexes into symptoms. A report has
	// the form `program: path: Sign`, or git's `error: could not …`.
	mentioned, reported uint
}

func (w *stopWatcher) Write(p []byte) (int, error) {
	w.cut = w.cut || len(w.recent) > overlap
	w.recent = append(w.recent[:0], w.recent[max(0, len(w.recent)-overlap):]...)
	for _, char := range p {
		if 'A' <= char && char <= 'Z' {
			char += 'a' - 'A'
		}
		w.recent = append(w.recent, char)
	}
	// Go says this, and goes on, where the module cache is read-only.
	if start := bytes.Index(w.recent, []byte("go: writing stat cache")); start >= 0 {
		line, _, _ := bytes.Cut(w.recent[start:], []byte("\n"))
		clear(line)
	}
	// All signs are sought in one pass. With a search for each, this would dominate the cost of a long output.
	starts := signStarts()
	for at := range len(w.recent) - startSize + 1 {
		if starts[hashStart(w.recent[at:])] {
			w.lookAt(at)
		}
	}
	return len(p), nil
}

func (w *stopWatcher) lookAt(at int) {
	// A sign begins a word, or Python's ModuleNotFoundError would be taken for ENOTFOUND.
	if at > 0 && 'a' <= w.recent[at-1] && w.recent[at-1] <= 'z' || at == 0 && w.cut {
		return
	}
	for i, s := range symptoms {
		for _, sign := range s.signs {
			if rest, found := bytes.CutPrefix(w.recent[at:], []byte(sign)); found {
				w.mentioned |= 1 << i
				if isReport(w.recent[:at], sign, rest) {
					w.reported |= 1 << i
				}
			}
		}
	}
}

func isReport(before []byte, sign string, after []byte) bool {
	if strings.HasSuffix(sign, "config file") {
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		return string(line) == "error: "
	}
	return bytes.HasSuffix(before, []byte(": ")) && bytes.HasPrefix(after, []byte("\n"))
}

// startSize is no more than the shortest sign.
const startSize, startBits = 4, 14

func hashStart(text []byte) uint32 {
	return binary.LittleEndian.Uint32(text) * 0x9e3779b1 >> (32 - startBits)
}

// signStarts is true at the hash of each sign's start.
var signStarts = sync.OnceValue(func() *[1 << startBits]bool {
	var starts [1 << startBits]bool
	for _, s := range symptoms {
		for _, sign := range s.signs {
			starts[hashStart([]byte(sign))] = true
		}
	}
	return &starts
})

const sandboxAdvice = "If the command needs more, run it again with unsandboxed = true, which asks the user."

// advice tells the model what may have stopped the command, what the sandbox did about it, and how to ask.
// Of a command that succeeded, output that merely mentions an error says nothing.
func (w *stopWatcher) advice(mayHaveFailed bool, note string) string {
	var limits []string
	for i, s := range symptoms {
		if w.reported&(1<<i) != 0 || mayHaveFailed && w.mentioned&(1<<i) != 0 {
			limits = append(limits, s.limit)
		}
	}
	if limits == nil && note == "" {
		return ""
	}
	sentences := []string{"", note, sandboxAdvice}
	if limits != nil {
		sentences[0] = "This ran in the sandbox, which may have stopped it: " + strings.Join(limits, "; ") + "."
	}
	return "[" + strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ") + "]"
}
