package background

import (
	"cmp"
	"errors"

	"agentrc/tools"
	"agentrc/tools/command"
)

// taskOutputWait is how many milliseconds Claude Code's TaskOutput waits by default.
const taskOutputWait = 30_000

var (
	spawnAliases  = []string{"run_background", "run_in_background", "background_task", "start_background"}
	listAliases   = []string{"list_background_tasks"}
	getAliases    = []string{"TaskOutput", "BashOutput", "get_task_output", "task_status"}
	cancelAliases = []string{"KillShell", "KillBash", "TaskStop", "kill_task", "stop_task"}
)

func adaptSpawn(_ string, args tools.Args) error {
	args.Drop("run_in_background", "background", "is_background")
	return command.AdaptLine(args)
}

func adaptID(_ string, args tools.Args) error {
	args.Rename("id", "task_id", "shell_id", "bash_id", "task")
	return nil
}

func adaptGet(name string, args tools.Args) error {
	spellings := []string{"wait_ms"}
	if name == "TaskOutput" {
		spellings = append(spellings, "timeout")
	}
	milliseconds, timed, timeErr := tools.Take[float64](args, "timeout_ms", spellings...)
	args.Rename("wait", "timeout", "wait_seconds")
	block, said, blockErr := tools.Take[bool](args, "block")
	if string(args["wait"]) == "true" || string(args["wait"]) == "false" {
		block, said, blockErr = tools.Take[bool](args, "wait")
	}
	switch {
	case said && !block:
		args.Drop("wait")
	case args["wait"] == nil && (block || timed || name == "TaskOutput"):
		tools.Set(args, "wait", command.FromMilliseconds(cmp.Or(milliseconds, taskOutputWait)))
	}
	return errors.Join(timeErr, blockErr, adaptID(name, args))
}
