package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentrc/internal/paths"
	"agentrc/permissions/trust"
)

// TestFiles reads the named test files, or else the project's.
func (p *Project) TestFiles(ctx context.Context, named []string) ([]trust.File, error) {
	var files []trust.File
	for _, path := range named {
		if !paths.Within(p.Dirs.Workspace, path) {
			path = paths.Resolve(path) // the shell's folder may be a link to the workspace
		}
		file, err := trust.Read(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if len(named) > 0 {
		return files, nil
	}
	if p.SafeMode {
		return nil, errors.New("safe mode loads none of the project's tests; name the files to run")
	}
	candidates, err := p.testsToTrust()
	if err == nil && !p.TrustAll {
		err = p.requireTrust(ctx, candidates)
	}
	switch {
	case err != nil:
		return nil, err
	case len(candidates) == 0:
		return nil, errors.New("there is no *_test.lua in .agents/; write one there, or name a file")
	}
	for _, candidate := range candidates {
		if *candidate.rejected {
			return nil, errors.New("no test has run, since some are not trusted; " +
				"--trust accepts them for one run, as naming them does")
		}
		files = append(files, candidate.File)
	}
	return files, nil
}

// testsToTrust finds the project's tests. Only agent test runs them, so no other run needs them trusted.
func (p *Project) testsToTrust() ([]trustCandidate, error) {
	var candidates []trustCandidate
	for _, dir := range p.Dirs.Folders() {
		root := filepath.Join(dir, ".agents")
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case paths.IsAbsent(err):
				return nil
			case err != nil:
				return fmt.Errorf("%s: %w", p.Dirs.Show(root), err)
			case entry.IsDir() || !strings.HasSuffix(path, "_test.lua") || entry.Name()[0] == '.': // editors leave dot files
				return nil
			}
			file, err := trust.Read(filepath.Join(root, path))
			candidates = append(candidates, trustCandidate{File: file, rejected: new(false)})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return candidates, nil
}
