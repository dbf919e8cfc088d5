package files

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/permissions"
	"agentrc/tools"
)

type pathArgs struct {
	Path string `json:"path"`
}

func statTool() tools.Tool {
	return tools.New(tools.Spec{
		Name:        "stat_file",
		Kind:        tools.KindRead,
		Description: "Tell whether a path exists, and its kind, size, lines, mode and time of change.",
		Aliases:     statAliases,
		Adapt:       adaptPath,
	}, prepareStat)
}

func prepareStat(env *tools.Env, args pathArgs) (tools.Action, error) {
	target, err := NewTarget(env, args.Path)
	return tools.Action{
		Effects: permissions.Effects{Reads: []string{target.Path}},
		Subject: target.Name,
		Run: func(_ context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			description, err := describeTarget(target, execCtx)
			return tools.Text(description), err
		},
	}, err
}

// describeTarget takes a missing file for an answer, not for a failure.
func describeTarget(target Target, execCtx tools.ExecContext) (string, error) {
	subject := target.Name
	link, notLink := os.Readlink(target.Path)
	if notLink == nil {
		subject = fmt.Sprintf("%s is a link to %q, which", target.Name, link)
	}
	info, err := target.stat()
	missing := paths.IsAbsent(err)
	switch {
	case missing && notLink == nil:
		return subject + " does not exist", nil
	case missing:
		return target.missing(execCtx.Hidden).Error(), nil
	case err != nil:
		return "", err
	}
	var kind string
	switch {
	case info.IsDir():
		kind = subject + " is a folder"
	case info.Mode().IsRegular():
		kind = fmt.Sprintf("%s is a file of %d bytes%s", subject, info.Size(), describeContent(target.Real, info))
	default:
		kind = safewrite.CheckRegular(subject, info).Error()
	}
	return fmt.Sprintf("%s; mode %04o; modified %s", kind, info.Mode().Perm(), info.ModTime().Format(time.RFC3339)), nil
}

func describeContent(path string, info fs.FileInfo) string {
	file, err := Open(path)
	if err != nil {
		return " (not readable)"
	}
	defer file.Close()
	format, _, err := SniffFile(file, nil)
	switch {
	case err != nil:
		return " (not readable)"
	case format.Binary:
		return " (binary)"
	}
	facts := []string{"text"}
	if format.BOM == bomUTF8 {
		facts = append(facts, "with a BOM")
	} else if format.BOM != "" {
		facts = append(facts, "UTF-16")
	}
	text := bufio.NewReaderSize(format.Reader(file), bufferSize)
	if head, _ := text.Peek(sniffSize); strings.Contains(string(head), "\r\n") {
		facts = append(facts, "CRLF")
	}
	if info.Size() <= maxCounted {
		if lines, err := (&pager{text: text}).skip(math.MaxInt); err == nil {
			facts = append(facts, fmt.Sprintf("lines: %d", lines))
		}
	}
	return " (" + strings.Join(facts, ", ") + ")"
}
