package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
)

func (a *App) addServer(ctx context.Context, r mcpRequest) error {
	file := a.ownServerFile()
	if r.scope == workspaceScope {
		file = projectServerFile(a.Dirs.Workspace)
	}
	declaration, err := r.declaration()
	if err != nil {
		return usagef(`mcp add: %w; "agent mcp help" shows the forms`, err)
	}
	// The server will not be started from here.
	if command := declaration.Command; strings.Contains(command, "/") && !strings.ContainsAny(command[:1], "/~$") {
		declaration.Command = paths.Abs(a.Dirs.Dir, a.Dirs.Home, command)
		if relative, err := filepath.Rel(file.project, declaration.Command); err == nil {
			declaration.Command = "./" + relative
		}
	}
	err = a.editServers(file, func(parsed *mcpfile.File) error {
		if parsed.Has(r.name) {
			return fmt.Errorf("%s already has a server %q; remove that first", a.Dirs.Show(file.Path), r.name)
		}
		return parsed.Add(r.name, declaration)
	})
	if err != nil {
		return err
	}
	a.ui.Print(fmt.Sprintf("Added %s to %s.", r.name, a.Dirs.Show(file.Path)))
	return a.applyServers(ctx, r.name)
}

func (r mcpRequest) declaration() (d mcpfile.Declaration, err error) {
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
	if d.Env, err = pairs(r.env, "=", "--env takes NAME=VALUE"); err != nil {
		return d, err
	}
	if d.Headers, err = pairs(r.headers, ":=", `--header takes "NAME: VALUE"`); err != nil {
		return d, err
	}
	if d.Type == "" && d.URL != "" {
		d.Type = "http" // some clients cannot do without it
	}
	if _, err := d.Server(); err != nil {
		return d, err
	}
	switch {
	case d.URL == "" && (len(r.headers) > 0 || r.oauth.ClientID != "" || r.oauth.CallbackPort != 0), d.URL != "" && len(r.env) > 0:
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

func (a *App) removeServer(ctx context.Context, r mcpRequest) error {
	return a.changeServer(ctx, r, "Removed %s from %s.", func(parsed *mcpfile.File) error { return parsed.Remove(r.name) })
}

func (a *App) enableServer(ctx context.Context, r mcpRequest, on bool) error {
	done := "Disabled %s in %s."
	if on {
		done = "Enabled %s in %s."
	}
	return a.changeServer(ctx, r, done, func(parsed *mcpfile.File) error { return parsed.Enable(r.name, on) })
}

// serverFilesIn returns the files of a scope, or of both if it is empty.
func (a *App) serverFilesIn(scope string) ([]*serverFile, error) {
	files, err := a.discoverServerFiles(scope != globalScope)
	return slices.DeleteFunc(files, func(file *serverFile) bool { return scope == workspaceScope && file.project == "" }), err
}

// changeServer edits the strongest file that declares the server. One that is not trusted has no say, and so comes last.
func (a *App) changeServer(ctx context.Context, r mcpRequest, done string, edit func(*mcpfile.File) error) error {
	files, err := a.serverFilesIn(r.scope)
	if err != nil {
		return Usage(err)
	}
	var applied, skipped []*serverFile
	for _, file := range slices.Backward(files) {
		if unknown, err := a.untrusted(runnable{servers: []*serverFile{file}}.claims()); err != nil {
			return err
		} else if a.options.SafeMode && file.project != "" || !a.options.Trust && len(unknown) > 0 {
			skipped = append(skipped, file)
		} else {
			applied = append(applied, file)
		}
	}
	for _, file := range append(applied, skipped...) {
		name := a.Dirs.Show(file.Path)
		parsed, err := mcpfile.Parse(name, file.Content)
		if err != nil {
			return Usage(err)
		}
		if !parsed.Has(r.name) {
			continue
		}
		if err := a.editServers(file, edit); err != nil {
			return err
		}
		a.ui.Print(fmt.Sprintf(done, r.name, name))
		if err := a.applyServers(ctx, r.name); err != nil {
			return err
		}
		_ = a.loadOnce(ctx) // only to see whether the edit is overridden; it stands either way
		if at := slices.IndexFunc(a.declared, func(s mcp.Server) bool { return s.Name == r.name }); at >= 0 && !strings.HasPrefix(a.declared[at].Source, name+":") {
			a.warn("The %s of %s applies.", r.name, a.declared[at].Source)
		}
		return nil
	}
	server, err := a.declaredServer(ctx, r.name)
	if err != nil {
		return err
	}
	return usagef("%s is declared at %s; change it there", r.name, server.Source)
}
