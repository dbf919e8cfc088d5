package proc

import (
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript ends the sessions on the last list that it read before its input ended.
// A line +TAG announces a job that has no id yet, and which is then found by its environment.
// Without /proc, as on macOS, it reaches only each session's first process group.
const watchdogScript = `
while read -r line; do
	case $line in +*) tag=${line#+} ;; *) tag= sessions=$line ;; esac
done
if [ -n "$tag" ] && read -r uptime _ </proc/uptime; then
	sleep 0.03 # in the midst of exec, a process has no environment
	for process in /proc/[0-9]*; do
		read -r stat <$process/stat && set -- ${stat##*) } && [ "${20}" -ge $((${uptime%.*} * 100 - 1000)) ] &&
			grep -qF AGENT_JOB=$tag $process/environ && sessions="$sessions $4"
	done
fi
[ -n "$sessions" ] || exit
for signal in TERM KILL KILL KILL KILL KILL KILL KILL; do
	found= ids=none
	for id in $sessions; do
		ids="$ids|$id"
		kill -s $signal -- -$id
	done
	for stat in $(grep -lE "\) [^Z] [0-9]+ [0-9]+ ($ids) [^)]*$" /proc/[0-9]*/stat); do
		process=${stat%/stat}
		kill -s $signal ${process#/proc/} && found=yes
	done
	[ $signal = TERM ] || [ -n "$found" ] || exit
	sleep 0.03
done`

// watchdog is a shell that outlives the agent by a moment, to end its jobs'
// sessions even after a SIGKILL. It starts with the first job. Jobs do
// not depend on it, so its failures are ignored.
type watchdog struct {
	shell *exec.Cmd
	input io.WriteCloser
}

// expect covers a job from before its start until the next list.
func (w *watchdog) expect(cmd *exec.Cmd) {
	if cmd.Err != nil || w.shell == nil && !w.start() {
		return
	}
	tag := rand.Text()[:12]
	cmd.Env = append(cmd.Env, "AGENT_JOB="+tag)
	_, _ = io.WriteString(w.input, "+"+tag+"\n")
}

// watch replaces the list of sessions.
func (w *watchdog) watch(ids []int) {
	if w.shell == nil {
		return
	}
	var line []byte
	for _, id := range ids {
		line = fmt.Appendf(line, "%d ", id)
	}
	_, _ = w.input.Write(append(line, '\n'))
}

func (w *watchdog) start() bool {
	shell := exec.Command("/bin/sh", "-c", watchdogScript)
	shell.Dir, shell.Env = "/", []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return false
	}
	w.shell, w.input = shell, input
	return true
}

func (w *watchdog) stop() {
	if w.shell != nil {
		_ = w.shell.Process.Kill()
		_ = w.shell.Wait()
		*w = watchdog{}
	}
}
