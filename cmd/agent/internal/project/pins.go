package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/plugin"
)

// PinFiles reads the user's plugins.json and, with withProject, the project's, whether they exist or not.
func (p *Project) PinFiles(withProject bool) ([]*plugin.PinFile, error) {
	projects := []string{""}
	if withProject {
		projects = append(projects, p.Dirs.Folders()...)
	}
	var files []*plugin.PinFile
	for _, project := range projects {
		file, err := plugin.ReadPins(p.Dirs, project)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// EditPins changes a plugins.json.
func (p *Project) EditPins(file *plugin.PinFile, change func(map[string]plugin.Pin)) error {
	before, after, err := file.Edit(change)
	if err != nil || file.Project == "" {
		return err
	}
	return p.trustEdit(file.Path, before, after)
}

// Trusts reports whether a plugins.json is the user's own, or has been trusted as it is.
func (p *Project) Trusts(file *plugin.PinFile) (bool, error) {
	unknown, err := p.untrusted(Files{Pins: []*plugin.PinFile{file}}.toTrust())
	return len(unknown) == 0, err
}

// pinsInForce joins the trusted files. A project's commit of a plugin takes the place of the user's.
func (p *Project) pinsInForce(files []*plugin.PinFile) ([]plugin.Pin, error) {
	var pins []plugin.Pin
	for _, file := range files {
		if file.Untrusted {
			continue
		}
		for _, pin := range file.Pins {
			i := slices.IndexFunc(pins, func(other plugin.Pin) bool { return other.Name == pin.Name })
			switch {
			case i < 0:
				pins = append(pins, pin)
			case pins[i].SameSource(pin):
				pins[i] = pin
			default:
				return nil, fmt.Errorf(`%s: two plugins are named %s: %s and %s; "agent plugin remove" takes one away`,
					p.Dirs.Show(file.Path), pin.Name, pins[i].Source(), pin.Source())
			}
		}
	}
	return pins, nil
}

// installAgreed fetches what is missing of the pins in a file that the user has just said yes to.
func (p *Project) installAgreed(ctx context.Context, file *plugin.PinFile) error {
	for _, pin := range file.Pins {
		if p.Store.Verify(pin) == nil {
			continue
		}
		if err := p.install(ctx, pin); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) install(ctx context.Context, pin plugin.Pin) error {
	defer p.User.Progress("fetching the plugin " + pin.Name)()
	download, err := p.Store.Fetch(ctx, pin)
	if err == nil {
		defer download.Close()
		err = p.Store.Install(download)
	}
	if err != nil {
		return fmt.Errorf("plugin %s: %w", pin.Name, err)
	}
	p.User.Notifyf("Installed the plugin %s at %s.", pin.Name, pin.Short())
	return nil
}

// offerInstall asks about the pins whose copies are missing or changed, and reports whether it has installed them.
func (p *Project) offerInstall(ctx context.Context, pins []plugin.Pin, problems []string) (bool, error) {
	answer, err := p.User.Ask(ctx, event.Question{
		Title: "Fetch and install the pinned plugins?", Body: strings.Join(problems, "\n"),
		Reason:  "they would run with all your rights",
		Choices: []event.Choice{{Key: "y", Label: "Yes, install them"}, {Key: "n", Label: "No, go on without them"}},
	})
	if errors.Is(err, event.ErrNobody) {
		return false, fmt.Errorf(`%s, and running without it could drop guards. Run "agent plugin install", `+
			`or pass --safe-mode to start without it`, problems[0])
	}
	if err != nil || answer.Key != "y" {
		return false, err
	}
	return true, p.installAgreed(ctx, &plugin.PinFile{Pins: pins})
}
