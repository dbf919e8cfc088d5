package plugin

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"agentrc/internal/paths"
)

// ParseSource reads GIT_URL[@REV]. A folder on this machine stands for the repository that holds it.
func ParseSource(dirs paths.Dirs, source, folder string) (Pin, error) {
	pin := Pin{URL: source}
	if !exists(paths.Abs(dirs.Dir, dirs.Home, source)) {
		pin.URL, pin.Rev = cutRev(source)
	}
	if pin.URL != "" && pathStart(pin.URL) == 0 {
		local := paths.Resolve(paths.Abs(dirs.Dir, dirs.Home, pin.URL))
		pin.URL = repositoryOf(local)
		if pin.URL == "" {
			return Pin{}, fmt.Errorf("%s is neither a git URL nor a folder of a git repository", source)
		}
		pin.Folder, _ = filepath.Rel(pin.URL, local) // both are absolute
	}
	pin.Folder = filepath.Join(pin.Folder, folder)
	if pin.Folder == "." {
		pin.Folder = ""
	}
	return pin, pin.checkSource()
}

// pathStart is where the path begins in scheme://host/path and user@host:path. It is 0 for a local path.
func pathStart(address string) int {
	if scheme, rest, found := strings.Cut(address, "://"); found {
		host, _, _ := strings.Cut(rest, "/")
		return len(scheme) + len("://") + len(host)
	}
	if host, _, found := strings.Cut(address, ":"); found && !strings.Contains(host, "/") {
		return len(host) + 1
	}
	return 0
}

func cutRev(source string) (address, rev string) {
	at := strings.LastIndexByte(source, '@')
	if at < pathStart(source) {
		return source, ""
	}
	return source[:at], source[at+1:]
}

// repositoryOf returns the nearest repository, bare or not, at or above a folder.
func repositoryOf(dir string) string {
	for ; exists(dir) && dir != "/"; dir = filepath.Dir(dir) {
		bare := exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
		if bare || exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (p Pin) checkSource() error {
	address, err := url.Parse(p.URL)
	switch {
	case err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http"):
		return errors.New("the URL holds a user or a token, which would be saved in plugins.json; " +
			"leave that to git's credential helper")
	case p.URL == "" || p.URL[0] == '-' || strings.ContainsFunc(p.URL, unicode.IsControl):
		return fmt.Errorf("%.200q is not a git URL", p.URL)
	case strings.HasPrefix(p.Rev, "-") || strings.ContainsAny(p.Rev, ":*^ "):
		return fmt.Errorf("%.80q is not a branch, a tag or a commit", p.Rev)
	case p.Folder != "" && !filepath.IsLocal(p.Folder):
		return fmt.Errorf("%.200q is not a folder within the repository", p.Folder)
	}
	return nil
}
