// Package auth keeps API keys on disk and signs in to ChatGPT. None of its
// errors holds a key or a token.
package auth

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"agentrc/internal/statefile"
)

const formatVersion = 1

// Store is the file credentials.json in DataDir, an absolute path. Several
// processes may use it at once.
type Store struct{ DataDir string }

// Credentials is what a Store holds.
type Credentials struct {
	// Keys maps a provider's name to its API key.
	Keys map[string]string
	// SignedIn tells whether there is a ChatGPT sign-in.
	SignedIn bool
}

type stored struct {
	Keys    map[string]string `json:"keys,omitempty"`
	HostID  string            `json:"host_id,omitempty"`
	ChatGPT registration      `json:"chatgpt,omitzero"`
}

// A registration is the client that an issuer made for one account and
// workspace. It outlives a sign-out, so that the next sign-in adds no app to
// the user's ChatGPT settings.
type registration struct {
	Issuer   string `json:"issuer"`
	ClientID string `json:"client_id"`
	Subject  string `json:"subject,omitempty"`
	Email    string `json:"email,omitempty"`
	// Declined is set if the user did not allow the use of their plan. They are asked again only on request.
	Declined bool   `json:"declined,omitempty"`
	Tokens   tokens `json:"tokens,omitzero"`
}

type tokens struct {
	Access  string    `json:"access"`
	Refresh string    `json:"refresh"`
	Expiry  time.Time `json:"expiry"`
}

func (r registration) signedIn() bool { return r.Tokens.Refresh != "" }

// Read returns what is stored; a missing file holds nothing.
func (s Store) Read() (Credentials, error) {
	data, err := s.read()
	if err != nil {
		return Credentials{}, err
	}
	return Credentials{Keys: data.Keys, SignedIn: data.ChatGPT.signedIn()}, nil
}

// SaveKey stores a provider's key, without the space around it.
func (s Store) SaveKey(provider, key string) error {
	key = strings.TrimSpace(key)
	if key == "" {
		return fmt.Errorf("the key for %s is empty", provider)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("the key for %s holds a space or a character that no key has; copy it again", provider)
	}
	return s.update(func(data *stored) {
		if data.Keys == nil {
			data.Keys = map[string]string{}
		}
		data.Keys[provider] = key
	})
}

// ForgetKey removes a provider's key.
func (s Store) ForgetKey(provider string) (found bool, err error) {
	data, err := s.read()
	if err != nil || data.Keys[provider] == "" {
		return false, err
	}
	return true, s.update(func(data *stored) { delete(data.Keys, provider) })
}

func (s Store) file() (statefile.File[stored], error) {
	// A relative folder would put secrets in the user's project.
	if !filepath.IsAbs(s.DataDir) {
		err := fmt.Errorf("credentials need an absolute data folder, not %q; check XDG_DATA_HOME and HOME", s.DataDir)
		return statefile.File[stored]{}, err
	}
	path := filepath.Join(s.DataDir, "credentials.json")
	return statefile.File[stored]{Path: path, Version: formatVersion, Secret: true}, nil
}

func (s Store) read() (stored, error) {
	file, err := s.file()
	if err != nil {
		return stored{}, err
	}
	return file.Read()
}

func (s Store) update(change func(*stored)) error {
	file, err := s.file()
	if err != nil {
		return err
	}
	return file.Update(func(data *stored) error {
		change(data)
		return nil
	})
}
