package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/mask"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/text"
	"agentrc/permissions/trust"
)

// Variables says which variables a declaration may use.
type Variables int

// The choices of variables.
const (
	// NoVariables leaves every value as it is.
	NoVariables Variables = iota
	AllVariables
	// NoProviderKeys is for a project's file, which must not send the user's keys over the network.
	NoProviderKeys
)

// variable matches ${NAME} and ${NAME:-default}, also with an editor's env: or input: before the name.
var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*|input:[\w.-]+|/)(:-[^}]*)?\}`)
})

// expansion replaces variables, and keeps the first failure.
type expansion struct {
	options Options
	err     error
}

func (e *expansion) text(text string, withKeys bool) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return variable().ReplaceAllStringFunc(text, func(reference string) string {
		parts := variable().FindStringSubmatch(reference)
		name := parts[1]
		fallback, hasFallback := strings.CutPrefix(parts[2], ":-")
		value, set := proc.LookupEnv(e.options.Environ, name)
		if value != "" && !withKeys && e.options.Launcher.IsKey(name, value) {
			e.err = cmp.Or(e.err, fmt.Errorf("%s is a provider's key, which a project's file may not send to a server; "+
				"use another variable, or declare the server in your own mcp.json", name))
			return ""
		}
		dirs := e.options.Dirs
		switch {
		case name == "workspaceFolder", name == "CLAUDE_PROJECT_DIR" && !set && !hasFallback:
			return dirs.Workspace
		case name == "workspaceFolderBasename":
			return filepath.Base(dirs.Workspace)
		case name == "userHome":
			return dirs.Home
		case name == "pathSeparator", name == "/":
			return "/"
		case strings.HasPrefix(name, "input:") && !hasFallback:
			e.err = cmp.Or(e.err, fmt.Errorf("only VS Code asks for ${%s}; name an environment variable in its place", name))
		case !set && !hasFallback:
			e.err = cmp.Or(e.err, fmt.Errorf("the variable %s is not set", name))
		}
		return cmp.Or(value, fallback)
	})
}

func (e *expansion) values(values map[string]string, withKeys bool) map[string]string {
	expanded := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		expanded[name] = e.text(values[name], withKeys)
	}
	return expanded
}

// resolve returns the server as it is run, and has its secrets masked from now on.
func (s Server) resolve(options Options) (Server, error) {
	if s.Flaw != "" {
		return s, errors.New(s.Flaw)
	}
	s.Timeout, s.CallTimeout = cmp.Or(s.Timeout, defaultTimeout), cmp.Or(s.CallTimeout, defaultCallTimeout)
	if s.Variables != NoVariables {
		e, keys := expansion{options: options}, s.Variables == AllVariables
		s.URL, s.Headers = e.text(s.URL, keys), e.values(s.Headers, keys)
		auth, provider := &s.OAuth, &s.OAuth.IdentityProvider
		for _, value := range []*string{
			&auth.ClientID, &auth.ClientSecret, &auth.Issuer, &auth.PrivateKeyFile, &auth.KeyID,
			&provider.Issuer, &provider.ClientID, &provider.ClientSecret, &provider.IDToken,
		} {
			*value = e.text(*value, keys)
		}
		// A local program from a trusted file may be given provider keys, as may one that an rc file declares.
		s.Command, s.Dir = e.text(s.Command, true), e.text(s.Dir, true)
		s.Env, s.Args = e.values(s.Env, true), slices.Clone(s.Args)
		for i, arg := range s.Args {
			s.Args[i] = e.text(arg, true)
		}
		s.EnvFile = e.text(s.EnvFile, true)
		if e.err == nil && s.EnvFile != "" {
			e.err = addEnvFile(s.Env, s.EnvFile)
		}
		if e.err != nil {
			return s, e.err
		}
	}
	s.maskSecrets(&options.Launcher.Secrets)
	options.Launcher.WithholdSecret("client_secret", s.OAuth.ClientSecret)
	options.Launcher.WithholdSecret("client_secret", s.OAuth.IdentityProvider.ClientSecret)
	options.Launcher.WithholdSecret("id_token", s.OAuth.IdentityProvider.IDToken)
	if s.Command != "" {
		return s, nil
	}
	if file := s.OAuth.PrivateKeyFile; file != "" {
		s.OAuth.PrivateKeyFile = paths.Abs(cmp.Or(s.Dir, options.Dirs.Dir), options.Dirs.Home, file)
	}
	_, err := ParseURL(s.URL)
	return s, cmp.Or(err, s.OAuth.Check())
}

// addEnvFile adds the variables of a .env file that env lacks.
func addEnvFile(env map[string]string, path string) error {
	file, err := trust.Read(path)
	if err != nil {
		return fmt.Errorf("its envFile: %w", err)
	}
	assignment := regexp.MustCompile(`(?m)^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*` +
		`(?:"([^"]*)"|'([^']*)'|(.*?))(?:[ \t]+#.*|[ \t]*)$`)
	for _, found := range slices.Backward(assignment.FindAllStringSubmatch(text.Decode(file.Content), -1)) {
		if _, set := env[found[1]]; !set {
			env[found[1]] = strings.ReplaceAll(found[2], `\n`, "\n") + found[3] + found[4]
		}
	}
	return nil
}

func (s Server) maskSecrets(secrets *mask.Masker) {
	add := func(name, value string) {
		if words := strings.Fields(value); namedLikeCredential(name) && len(words) > 0 {
			secrets.Add(name, words[len(words)-1]) // after any "Bearer"
		}
	}
	addArgument := func(name, value string) {
		if value != "" && !strings.ContainsAny(value[:1], "-/.~") { // the next option, or the path of a key
			add(name, value)
		}
	}
	for name, value := range s.Env {
		secrets.AddEnviron([]string{name + "=" + value})
	}
	for name, value := range s.Headers {
		add(name, value)
	}
	// As in --token VALUE, --api-key=VALUE and --header "Authorization: Bearer VALUE".
	for i, arg := range s.Args {
		if at := strings.IndexAny(arg, "=:"); at > 0 {
			addArgument(strings.TrimLeft(arg[:at], "-"), arg[at+1:])
		}
		if i > 0 && strings.HasPrefix(s.Args[i-1], "-") {
			addArgument(strings.TrimLeft(s.Args[i-1], "-"), arg)
		}
	}
	if address, err := url.Parse(s.URL); err == nil {
		password, _ := address.User.Password()
		add("password", password)
		for name, values := range address.Query() {
			add(name, values[0])
		}
	}
}

// namedLikeCredential judges the name of a header, a parameter or a variable.
func namedLikeCredential(name string) bool {
	name = strings.ToLower(name)
	endings := []string{"authorization", "auth", "token", "key", "secret", "password", "cookie"}
	return slices.ContainsFunc(endings, func(end string) bool {
		return strings.HasSuffix(name, end)
	})
}

// Addresses lists the settings that may say where the server is: a local program may only lead on to it.
func (s Server) Addresses(options Options) []string {
	all := slices.Concat([]string{s.URL}, s.Args, slices.Collect(maps.Values(s.Env)))
	if s.Variables != NoVariables {
		e := expansion{options: options}
		for i, text := range all {
			all[i] = e.text(text, true)
		}
	}
	return append(all, fmt.Sprint("localhost:", s.OAuth.CallbackPort))
}
