package search

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"agentrc/tools/proc"
)

// smallBatch is the size in bytes up to which Go is done before rg has started.
const smallBatch = 64 << 10

// ripgrep searches what it can of a batch with rg, and returns the indexes of the files that are left for Go.
func (g *grep) ripgrep(ctx context.Context, batch []candidate, found *hits) (left []int) {
	all := make([]int, len(batch))
	size := int64(0)
	for i, file := range batch {
		all[i], size = i, size+file.size
	}
	if g.withoutRg || size <= smallBatch {
		return all
	}
	rg, err := Program(g.env, "rg")
	if err != nil {
		g.withoutRg = true
		return all
	}
	argv := []string{
		rg, "--no-config", "--no-messages", "--no-ignore", "--text", "--crlf", "--no-mmap", "--color=never",
		"--no-heading", "--with-filename", "--null", "--line-number", "--column",
		"--max-count=" + strconv.Itoa(found.wanted), "--regexp=" + g.pattern.forRipgrep(), "--",
	}
	given := map[string]int{}
	for i, file := range batch {
		if file.size > largeFile && !g.hasShortLines(file.name) {
			left = append(left, i)
			continue
		}
		// Without the dot, a file named "-" would be standard input.
		argv = append(argv, "./"+file.name)
		given["./"+file.name] = i
	}
	if len(given) == 0 {
		return left
	}

	output, input := io.Pipe()
	var exit proc.Exit
	go func() {
		var err error
		exit, err = g.env.Launcher.Run(ctx, proc.Job{Argv: argv, Dir: g.dir, Stdout: input})
		input.CloseWithError(err)
	}()
	err = g.readMatches(bufio.NewReader(output), given, found)
	_, _ = io.Copy(io.Discard, output)
	// rg could not read a file, or refuses the pattern. Go can tell which.
	if err != nil || exit.Code > 1 {
		g.withoutRg, found.kept = true, nil
		return all
	}
	return left
}

// hasShortLines keeps from rg, which holds a whole line in memory, what looks binary or minified.
func (g *grep) hasShortLines(name string) bool {
	format, head, err := sniff(filepath.Join(g.dir, name))
	return err == nil && !format.Binary && bytes.Contains(head, []byte("\n"))
}

// readMatches parses records of the form NAME\0LINE:COLUMN:TEXT\n, without holding a long TEXT.
func (g *grep) readMatches(output *bufio.Reader, given map[string]int, found *hits) error {
	current, binary := "", false
	for {
		name, err := output.ReadString(0)
		if errors.Is(err, io.EOF) && name == "" {
			return nil
		}
		name = strings.TrimSuffix(name, "\x00")
		line, lineErr := readNumber(output)
		column, columnErr := readNumber(output)
		file, known := given[name]
		if err := errors.Join(err, lineErr, columnErr); err != nil || !known {
			return errors.Join(errors.New("unexpected output from rg"), err)
		}
		column--
		if _, err := output.Discard(excerptStart(column)); err != nil {
			return err
		}
		rest, err := output.ReadSlice('\n')
		text := excerpt(bytes.TrimSuffix(rest, []byte("\n")), column)
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = output.ReadSlice('\n')
		}
		if name != current {
			format, _, _ := sniff(filepath.Join(g.dir, name))
			current, binary = name, format.Binary
		}
		if !binary {
			found.add(hit{file, line, text})
		}
	}
}

func readNumber(output *bufio.Reader) (int, error) {
	digits, err := output.ReadSlice(':')
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(digits[:len(digits)-1]))
}
