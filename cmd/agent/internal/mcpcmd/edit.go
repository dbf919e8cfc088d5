package mcpcmd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/project"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
)

func addServer(ctx context.Context, h *host.Host, r request) error {
	file := h.Project.OwnServerFile()
	if r.scope == workspaceScope {
		file = project.ServerFileIn(h.Dirs.Workspace)
	}
	declaration, err := r.declaration()
	if err != nil {
		return frontend.Usagef(`mcp add: %w; "agent mcp help" shows the forms`, err)
	}
	// A relative path is meant from this folder, but the server will be started from another.
	if command := declaration.Command; strings.Contains(command, "/") && !strings.ContainsAny(command[:1], "/~$") {
		declaration.Command = paths.Abs(h.Dirs.Dir, h.Dirs.Home, command)
		if relative, err := filepath.Rel(file.Project, declaration.Command); err == nil {
			declaration.Command = "./" + relative
		}
	}
	err = h.Project.EditServers(file, func(parsed *mcpfile.File) error {
		if parsed.Has(r.name) {
			return fmt.Errorf("%s already has a server %q; remove that first", h.Dirs.Show(file.Path), r.name)
		}
		return parsed.Add(r.name, declaration)
	})
	if err != nil {
		return err
	}
	h.User.Print(fmt.Sprintf("Added %s to %s.", r.name, h.Dirs.Show(file.Path)))
	return applyServers(ctx, h, r.name)
}

func (r request) declaration() (d mcpfile.Declaration, err error) {
	d = mcpfile.Declaration{Type: r.kind, URL: r.url, OAuth: r.oauth}
	switch {
	case strings.ContainsAny(r.name, "/: ") || r.name != text.OneLine(r.name):
		return d, errors.New("the server's name comes first, and is one word")
	case len(r.rest) == 1 && r.url == "" && (strings.Contains(r.rest[0], "://") || r.kind != "" && r.kind != "stdio"):
		d.URL = r.rest[0]
	case len(r.rest) > 0 && r.url == "" && !strings.Contains(r.rest[0], "://"):
		d.Command = r.rest[0]
		for _, arg := range r.rest[1:] {
			d.Args = append(d.Args, mcpfile.Scalar(arg))
		}
		d.SplitCommand()
	case len(r.rest) > 0 || r.url == "":
		return d, errors.New("give either one URL, or a command after --")
	}
	d.Env, err = pairs(r.env, "=", "--env takes NAME=VALUE")
	if err != nil {
		return d, err
	}
	d.Headers, err = pairs(r.headers, ":=", `--header takes "NAME: VALUE"`)
	if err != nil {
		return d, err
	}
	if d.Type == "" && d.URL != "" {
		d.Type = "http" // some clients cannot do without it
	}
	if _, err := d.Server(); err != nil {
		return d, err
	}
	hasURLOptions := len(r.headers) > 0 || r.oauth.ClientID != "" || r.oauth.CallbackPort != 0
	switch {
	case d.URL == "" && hasURLOptions, d.URL != "" && len(r.env) > 0:
		return d, errors.New("--env is for a command, and the other options for a URL")
	case d.URL != "" && !strings.Contains(d.URL, "${"):
		_, err = mcp.ParseURL(d.URL)
	}
	return d, err
}

// pairs splits each text at the first of the separators.
func pairs(texts []string, separators, usage string) (map[string]mcpfile.Scalar, error) {
	values := map[string]mcpfile.Scalar{}
	for _, pair := range texts {
		at := strings.IndexAny(pair, separators)
		if at < 1 || strings.Contains(strings.TrimSpace(pair[:at]), " ") {
			return nil, errors.New(usage)
		}
		values[strings.TrimSpace(pair[:at])] = mcpfile.Scalar(strings.TrimSpace(pair[at+1:]))
	}
	return values, nil
}

func removeServer(ctx context.Context, h *host.Host, r request) error {
	remove := func(parsed *mcpfile.File) error { return parsed.Remove(r.name) }
	return changeServer(ctx, h, r, "Removed %s from %s.", remove)
}

func enableServer(ctx context.Context, h *host.Host, r request, on bool) error {
	done := "Disabled %s in %s."
	if on {
		done = "Enabled %s in %s."
	}
	return changeServer(ctx, h, r, done, func(parsed *mcpfile.File) error { return parsed.Enable(r.name, on) })
}

// serverFilesIn returns the files of a scope, or of both if it is empty.
func serverFilesIn(h *host.Host, scope string) ([]*project.ServerFile, error) {
	files, err := h.Project.DiscoverServerFiles(scope != globalScope)
	if scope == workspaceScope {
		files = slices.DeleteFunc(files, func(file *project.ServerFile) bool { return file.Project == "" })
	}
	return files, err
}

// changeServer edits the file with the highest precedence that declares the server. Untrusted files come last.
func changeServer(ctx context.Context, h *host.Host, r request, done string, edit func(*mcpfile.File) error) error {
	files, err := serverFilesIn(h, r.scope)
	if err != nil {
		return frontend.Usage(err)
	}
	var applied, skipped []*project.ServerFile
	for _, file := range slices.Backward(files) {
		applies, err := h.Project.Applies(file)
		if err != nil {
			return err
		}
		if applies {
			applied = append(applied, file)
		} else {
			skipped = append(skipped, file)
		}
	}
	for _, file := range append(applied, skipped...) {
		name := h.Dirs.Show(file.Path)
		parsed, err := mcpfile.Parse(name, file.Content)
		if err != nil {
			return frontend.Usage(err)
		}
		if !parsed.Has(r.name) {
			continue
		}
		if err := h.Project.EditServers(file, edit); err != nil {
			return err
		}
		h.User.Print(fmt.Sprintf(done, r.name, name))
		if err := applyServers(ctx, h, r.name); err != nil {
			return err
		}
		_ = h.Load(ctx) // only to see whether the edit is overridden; it stands either way
		declared := h.Config().Declared
		at := slices.IndexFunc(declared, func(server mcp.Server) bool { return server.Name == r.name })
		if at >= 0 && !strings.HasPrefix(declared[at].Source, name+":") {
			h.User.Warnf("The %s of %s applies.", r.name, declared[at].Source)
		}
		return nil
	}
	server, err := declaredServer(ctx, h, r.name)
	if err != nil {
		return err
	}
	return frontend.Usagef("%s is declared at %s; change it there", r.name, server.Source)
}
