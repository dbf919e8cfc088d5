package plugincmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/plugin"
)

func (c *command) add(ctx context.Context) error {
	pin, err := plugin.ParseSource(c.Dirs, c.arg, c.folder)
	if err != nil {
		return frontend.Usage(err)
	}
	download, err := c.fetch(ctx, pin)
	if err != nil {
		return err
	}
	defer download.Close()
	name := c.name
	if name == "" {
		name, err = download.Name()
	}
	if err := cmp.Or(err, plugin.CheckName(name)); err != nil {
		return frontend.Usage(err)
	}
	download.Pin.Name = name
	earlier := pinned{file: c.files[0]}
	if c.inProject {
		earlier.file = c.files[1] // the workspace's
	}
	for _, other := range c.all() {
		switch {
		case other.Name != name:
		case !other.SameSource(pin):
			return frontend.Usagef("there is already a plugin named %s, from %s; remove it, or give this one a --name",
				name, other.Source())
		case other.file == earlier.file:
			earlier = other
		}
	}
	return c.adopt(ctx, download, earlier)
}

func (c *command) update(ctx context.Context) error {
	return c.each(ctx, func(pin pinned) error {
		upstream := pin.Pin
		upstream.Commit = ""
		return c.replace(ctx, pin, upstream)
	})
}

func (c *command) install(ctx context.Context) error {
	return c.each(ctx, func(pin pinned) error {
		if c.Project.Store.Verify(pin.Pin) == nil {
			c.User.Print(pin.Name + " is installed.")
			return nil
		}
		return c.replace(ctx, pin, pin.Pin)
	})
}

// each goes on after a failure, so that one dead address holds up no other plugin.
func (c *command) each(ctx context.Context, act func(pinned) error) error {
	pins, err := c.chosen()
	for _, pin := range pins {
		if ctx.Err() == nil {
			err = errors.Join(err, act(pin))
		}
	}
	return err
}

func (c *command) replace(ctx context.Context, earlier pinned, wanted plugin.Pin) error {
	// An address is not dialled on the word of a project alone.
	trusted, err := c.Project.Trusts(earlier.file)
	if err != nil {
		return err
	}
	if !trusted && !c.Options.Trust {
		return frontend.Usagef(`%s is not trusted. Read it, then run "agent trust"`, c.Dirs.Show(earlier.file.Path))
	}
	download, err := c.fetch(ctx, wanted)
	if err != nil {
		return err
	}
	defer download.Close()
	return c.adopt(ctx, download, earlier)
}

func (c *command) fetch(ctx context.Context, pin plugin.Pin) (*plugin.Download, error) {
	defer c.User.Progress("fetching " + pin.Source())()
	return c.Project.Store.Fetch(ctx, pin)
}

// adopt shows a download, asks, installs it and tries it. The pin is written last, so
// that whatever fails or is killed before then leaves the earlier one in force.
func (c *command) adopt(ctx context.Context, download *plugin.Download, earlier pinned) error {
	pin, store := download.Pin, c.Project.Store
	present := store.Verify(pin) == nil
	if present && pin == earlier.Pin {
		c.User.Print(fmt.Sprintf("%s is up to date, at %s.", pin.Name, pin.Short()))
		return nil
	}
	agreed, err := c.review(ctx, download, earlier.Pin)
	if err != nil || !agreed {
		return err
	}
	if err := store.Install(download); err != nil {
		return err
	}
	if pin != earlier.Pin {
		err = c.TryPlugin(ctx, pin)
	}
	if err != nil {
		if !present && store.Dir(pin) != store.Dir(earlier.Pin) {
			err = errors.Join(err, store.Remove(pin))
		}
		return fmt.Errorf("the configuration does not load with %s at %s, so nothing has changed: %w",
			pin.Name, pin.Short(), err)
	}
	if pin != earlier.Pin {
		err = c.Project.EditPins(earlier.file, func(pins map[string]plugin.Pin) { pins[pin.Name] = pin })
	}
	if err == nil {
		c.User.Print(fmt.Sprintf("Installed %s at %s, pinned in %s.", pin.Name, pin.Short(), c.Dirs.Show(earlier.file.Path)))
	}
	return err
}

// review shows what differs from the earlier pin's copy, or all the code if there is no sound copy, and asks.
func (c *command) review(ctx context.Context, download *plugin.Download, earlier plugin.Pin) (bool, error) {
	pin, store := download.Pin, c.Project.Store
	contents, err := plugin.ReadContents(download.Dir)
	if err != nil {
		return false, fmt.Errorf("%s: %w", pin.Source(), err)
	}
	folder := plugin.Folder{Dir: download.Dir, Origin: pin.Source()}
	if err := folder.Check(); err != nil {
		return false, fmt.Errorf("%w; --folder names one within a repository", err)
	}
	title := fmt.Sprintf("Install the plugin %s at %s?", pin.Name, pin.Short())
	var before plugin.Contents
	if earlier.Commit != "" && store.Verify(earlier) == nil {
		title = fmt.Sprintf("Update the plugin %s from %s to %s?", pin.Name, earlier.Short(), pin.Short())
		before, err = plugin.ReadContents(store.Dir(earlier))
	}
	if err != nil {
		return false, err
	}
	c.User.PrintDiff(contents.Diff(before))
	if c.Options.Trust {
		return true, nil
	}
	answer, err := c.User.Ask(ctx, event.Question{
		Title: title, Body: pin.Source() + "\nIt has " + strings.Join(folder.Parts(), ", ") + ".",
		Reason:  "the code above would run with all your rights",
		Choices: []event.Choice{{Key: "y", Label: "Yes, trust it"}, {Key: "n", Label: "No"}},
	})
	switch {
	case errors.Is(err, event.ErrNobody):
		return false, frontend.Usagef("nobody can be asked about %s at %s, so nothing has changed; "+
			"read the code, then pass --trust", pin.Name, pin.Short())
	case err == nil && answer.Key != "y":
		c.User.Print("Nothing has changed for " + pin.Name + ".")
	}
	return answer.Key == "y", err
}
