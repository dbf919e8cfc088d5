package project

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/permissions/trust"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
)

const projectServers = ".mcp.json"

// ServerFile is the user's mcp.json or a project's .mcp.json.
type ServerFile struct {
	trust.File
	// Project is the folder that it configures, or empty for the user's own.
	Project   string
	Untrusted bool
}

// OwnServerFile names the user's mcp.json, without reading it.
func (p *Project) OwnServerFile() *ServerFile {
	return &ServerFile{File: trust.File{Path: filepath.Join(p.Dirs.ConfigDir, "mcp.json")}}
}

// ServerFileIn names a folder's .mcp.json, without reading it.
func ServerFileIn(dir string) *ServerFile {
	return &ServerFile{File: trust.File{Path: filepath.Join(dir, projectServers)}, Project: dir}
}

// DiscoverServerFiles reads the server files that exist, lowest precedence first.
func (p *Project) DiscoverServerFiles(withProject bool) ([]*ServerFile, error) {
	candidates := []*ServerFile{p.OwnServerFile()}
	if withProject {
		for _, dir := range p.Dirs.Folders() {
			candidates = append(candidates, ServerFileIn(dir))
		}
	}
	var found []*ServerFile
	for _, file := range candidates {
		var err error
		file.File, err = trust.Read(file.Path)
		switch {
		case paths.IsAbsent(err):
		case err != nil && file.Project != "":
			p.SkipServerFile(err)
		case err != nil:
			return nil, err
		case len(found) == 0 || paths.Resolve(file.Path) != paths.Resolve(found[0].Path):
			found = append(found, file)
		}
	}
	return found, nil
}

// SkipServerFile goes on without a project's file. It holds no guards, and may be there for another client.
func (p *Project) SkipServerFile(problem error) {
	p.User.Warnf("%v; its servers are skipped.", problem)
}

// ServersIn parses a file.
func (p *Project) ServersIn(file *ServerFile) ([]mcp.Server, error) {
	parsed, err := mcpfile.Parse(p.Dirs.Show(file.Path), file.Content)
	if err != nil {
		return nil, err
	}
	if parsed.Misplaced() {
		p.User.Warnf(`%s declares no server: they go under the key "mcpServers".`, p.Dirs.Show(file.Path))
	}
	servers, base, variables := parsed.Servers(), p.Dirs.Dir, mcp.AllVariables
	if file.Project != "" {
		base, variables = file.Project, mcp.NoProviderKeys
	}
	abs := func(path string) string {
		if strings.HasPrefix(path, "${") { // it stands for a whole path
			return path
		}
		return paths.Abs(base, p.Dirs.Home, path)
	}
	for i := range servers {
		server := &servers[i]
		server.Variables = variables
		server.Dir = abs(server.Dir)
		if server.EnvFile != "" {
			server.EnvFile = abs(server.EnvFile)
		}
		if strings.HasPrefix(server.Command, "~/") {
			server.Command = abs(server.Command)
		}
	}
	return servers, nil
}

// EditServers changes a file.
func (p *Project) EditServers(file *ServerFile, edit func(*mcpfile.File) error) error {
	if _, err := trust.Read(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var before, after []byte
	err := statefile.Rewrite(file.Path, func(old []byte) ([]byte, error) {
		parsed, err := mcpfile.Parse(p.Dirs.Show(file.Path), old)
		if err == nil {
			err = edit(parsed)
		}
		if err != nil {
			return nil, frontend.Usage(err)
		}
		before, after = old, parsed.Bytes()
		return after, nil
	})
	if err != nil || file.Project == "" {
		return err
	}
	return p.trustEdit(file.Path, before, after)
}
