package app

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/netguard"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/permissions/trust"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
)

const projectServers = ".mcp.json"

// serverFile is the user's mcp.json or a project's .mcp.json.
type serverFile struct {
	trust.File
	// project is the folder that it configures, or empty for the user's own.
	project   string
	untrusted bool
}

func (a *App) ownServerFile() *serverFile {
	return &serverFile{File: trust.File{Path: filepath.Join(a.Dirs.ConfigDir, "mcp.json")}}
}

func projectServerFile(dir string) *serverFile {
	return &serverFile{File: trust.File{Path: filepath.Join(dir, projectServers)}, project: dir}
}

// discoverServerFiles reads those that exist, the weakest first.
func (a *App) discoverServerFiles(withProject bool) ([]*serverFile, error) {
	candidates := []*serverFile{a.ownServerFile()}
	if withProject {
		for _, dir := range a.Dirs.Folders() {
			candidates = append(candidates, projectServerFile(dir))
		}
	}
	var found []*serverFile
	for _, file := range candidates {
		var err error
		switch file.File, err = trust.Read(file.Path); {
		case paths.IsAbsent(err):
		case err != nil && file.project != "":
			a.skipServerFile(err)
		case err != nil:
			return nil, err
		case len(found) == 0 || paths.Resolve(file.Path) != paths.Resolve(found[0].Path):
			found = append(found, file)
		}
	}
	return found, nil
}

// skipServerFile goes on without a project's file. It holds no guards, and may be there for another client.
func (a *App) skipServerFile(problem error) { a.warn("%v; its servers are skipped.", problem) }

func (a *App) serversIn(file *serverFile) ([]mcp.Server, error) {
	parsed, err := mcpfile.Parse(a.Dirs.Show(file.Path), file.Content)
	if err != nil {
		return nil, err
	}
	if parsed.Misplaced() {
		a.warn(`%s declares no server: they go under the key "mcpServers".`, a.Dirs.Show(file.Path))
	}
	servers, base, variables := parsed.Servers(), a.Dirs.Dir, mcp.AllVariables
	if file.project != "" {
		base, variables = file.project, mcp.NoProviderKeys
	}
	abs := func(path string) string {
		if strings.HasPrefix(path, "${") { // it stands for a whole path
			return path
		}
		return paths.Abs(base, a.Dirs.Home, path)
	}
	for i := range servers {
		server := &servers[i]
		server.Variables = variables
		if server.Dir = abs(server.Dir); server.EnvFile != "" {
			server.EnvFile = abs(server.EnvFile)
		}
		if strings.HasPrefix(server.Command, "~/") {
			server.Command = abs(server.Command)
		}
	}
	return servers, nil
}

// declareServers joins the files' servers with those that the rc files have declared. Later wins: the
// user's mcp.json and rc, the project's .mcp.json and rc, any named by --rc, the editor.
func (a *App) declareServers(files []*serverFile) error {
	var own, project []mcp.Server
	for _, file := range files {
		if file.untrusted {
			continue
		}
		servers, err := a.serversIn(file)
		if err != nil && file.project == "" {
			return err
		} else if err != nil {
			a.skipServerFile(err)
			continue
		}
		if a.loaded = append(a.loaded, file.Path); file.project == "" {
			own = servers
		} else {
			project = append(project, servers...)
		}
	}
	for _, server := range a.Config.Servers {
		if strings.HasPrefix(server.Source, a.Dirs.Show(filepath.Join(a.Dirs.Home, ".agentrc.lua"))+":") || strings.HasPrefix(server.Source, a.Dirs.Show(a.Dirs.ConfigDir)+"/") {
			own = append(own, server)
		} else {
			project = append(project, server)
		}
	}
	a.declared = mcp.Merge(nil, slices.Concat(own, project, a.options.Servers)...)
	a.Config.Servers = slices.DeleteFunc(slices.Clone(a.declared), func(server mcp.Server) bool { return server.Disabled })
	return nil
}

func (a *App) serverWorld() mcp.Options {
	return mcp.Options{Dirs: a.Dirs, Launcher: a.launcher, Environ: a.options.Environ, Guard: netguard.Guard{Getenv: a.options.Getenv}}
}

// editServers changes a file. What the user does to a trusted or a new .mcp.json
// is trusted, but an edit lends no trust to what somebody else has put there.
func (a *App) editServers(file *serverFile, edit func(*mcpfile.File) error) error {
	if _, err := trust.Read(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var before, after []byte
	err := statefile.Rewrite(file.Path, func(old []byte) ([]byte, error) {
		parsed, err := mcpfile.Parse(a.Dirs.Show(file.Path), old)
		if err == nil {
			err = edit(parsed)
		}
		if err != nil {
			return nil, Usage(err)
		}
		before, after = old, parsed.Bytes()
		return after, nil
	})
	if err != nil || file.project == "" {
		return err
	}
	ledger := trust.In(a.Dirs)
	unknown, err := ledger.Untrusted([]trust.File{{Path: file.Path, Content: before}})
	if err != nil {
		return err
	}
	if len(before) > 0 && len(unknown) > 0 {
		a.warn(`The rest of %s is not trusted; "agent trust" accepts it.`, a.Dirs.Show(file.Path))
		return nil
	}
	return ledger.Accept([]trust.Change{{File: trust.File{Path: file.Path, Content: after}}})
}
