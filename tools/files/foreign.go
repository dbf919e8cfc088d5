package files

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrc/internal/notebook"
	"agentrc/tools"
)

// What other agents call these tools.
var (
	readAliases = []string{
		"read", "view", "view_file", "view_image", "open_file", "read_text_file", "cat", "NotebookRead",
	}
	writeAliases = []string{"write", "create_file", "write_to_file", "save_file", "create"}
	editAliases  = []string{
		"edit", "MultiEdit", "NotebookEdit", "replace", "str_replace", "search_replace", "replace_in_file",
		"replace_string_in_file", "str_replace_editor", "str_replace_based_edit_tool",
	}
	deleteAliases = []string{"delete", "remove_file"}
	statAliases   = []string{"stat", "get_file_info"}
)

func adaptPath(_ string, args tools.Args) error {
	renamePath(args)
	return nil
}

func renamePath(args tools.Args) {
	args.Rename("path", "file_path", "file", "filename", "target_file", "absolute_path", "relative_path",
		"notebook_path", "image_path")
	dropIf(args, "encoding", "utf-8", "utf8")
}

// dropIf removes an argument that asks for what is done anyway. With any other value it stays, and is refused.
func dropIf(args tools.Args, name string, values ...string) {
	args.Rename(name)
	if slices.Contains(values, strings.ToLower(strings.Trim(string(args[name]), `"`))) {
		delete(args, name)
	}
}

func adaptRead(name string, args tools.Args) error {
	args.Rename("offset", "start_line", "line_start", "from_line", "start", "line", "start_line_one_indexed")
	args.Rename("limit", "max_lines", "num_lines", "line_count", "n_lines", "head")
	// These are about PDFs, the size of a result and that of an image.
	args.Drop("pages", "allow_large", "detail")
	dropIf(args, "command", "view")
	dropIf(args, "mode", "slice")
	whole, _, err := tools.Take[bool](args, "should_read_entire_file")
	err = errors.Join(err, adaptPath(name, args), adaptRange(args), adaptLastLine(args))
	if whole {
		args.Drop("offset", "limit")
	}
	return err
}

func adaptRange(args tools.Args) error {
	lines, found, err := tools.Take[[]int](args, "view_range", "line_range", "read_range")
	if !found || err != nil {
		return err
	}
	if len(lines) != 2 || args["offset"] != nil {
		return errors.New("give the first line as offset, and the number of lines as limit")
	}
	tools.Set(args, "offset", lines[0])
	tools.Set(args, "end_line", lines[1])
	return nil
}

func adaptLastLine(args tools.Args) error {
	last, _, err := tools.Take[int](args, "end_line", "line_end", "to_line", "end", "end_line_one_indexed_inclusive")
	if err != nil || last <= 0 {
		return err
	}
	first, _, err := tools.Take[int](args, "offset")
	first = max(first, 1)
	if last < first {
		return fmt.Errorf("the last line, %d, is before the first, %d", last, first)
	}
	tools.Set(args, "offset", first)
	if args["limit"] == nil {
		tools.Set(args, "limit", last-first+1)
	}
	return err
}

func adaptWrite(name string, args tools.Args) error {
	args.Rename("content", "contents", "text", "file_text", "file_content", "data")
	args.Drop("line_count")
	dropIf(args, "command", "create")
	dropIf(args, "mode", "w", "write", "overwrite", "rewrite")
	dropIf(args, "overwrite", "true")
	dropIf(args, "create_dirs", "true")
	return adaptPath(name, args)
}

func adaptEdit(name string, args tools.Args) error {
	args.Rename("new_source")
	if args["new_source"] != nil {
		return fmt.Errorf("a notebook is edited by its text, as read_file shows it. %s", notebook.Help)
	}
	dropIf(args, "command", "str_replace")
	if args["command"] != nil {
		return errors.New("it only replaces text, and takes no command; " +
			"use read_file to view, and write_file to create")
	}
	adaptPair(args)
	return errors.Join(adaptPath(name, args), adaptList(args))
}

func adaptPair(args tools.Args) {
	args.Rename("old_string", "old_text", "old_str", "old", "old_content", "search", "find")
	args.Rename("new_string", "new_text", "new_str", "new", "new_content", "replace", "replacement")
	args.Rename("replace_all", "all", "global", "allow_multiple")
	args.Drop("instruction", "description", "explanation")
	dropIf(args, "expected_replacements", "1")
}

// adaptList gives a list of one edit the plain form, which is the one that hooks can rewrite.
func adaptList(args tools.Args) error {
	items, _, err := tools.Take[[]tools.Args](args, "edits", "replacements", "changes")
	if err != nil || len(items) == 0 {
		return err
	}
	// Some models fill in every argument.
	dropIf(args, "replace_all", "false")
	if string(args["old_string"]) == `""` {
		delete(args, "old_string")
		dropIf(args, "new_string", "")
	}
	for i, item := range items {
		if err := adaptItem(item, args); err != nil {
			return fmt.Errorf("edit %d of %d: %w", i+1, len(items), err)
		}
	}
	if len(items) > 1 || args["old_string"] != nil || args["new_string"] != nil || args["replace_all"] != nil {
		tools.Set(args, "edits", items)
		return nil
	}
	maps.Copy(args, items[0])
	return nil
}

func adaptItem(item, call tools.Args) error {
	adaptPair(item)
	renamePath(item)
	if call["path"] == nil && item["path"] != nil {
		call["path"] = item["path"]
	}
	if item["path"] != nil && !bytes.Equal(item["path"], call["path"]) {
		return errors.New("it names another file; make one call for each file")
	}
	delete(item, "path")
	for _, name := range []string{"old_string", "new_string"} {
		if item[name] == nil || string(item[name]) == "null" {
			return fmt.Errorf("%q is missing", name)
		}
	}
	return nil
}
