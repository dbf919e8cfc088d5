// Package plugincmd is "agent plugin".
package plugincmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/internal/suggest"
)

const help = `After "agent plugin":
  list                 show what is pinned, and how each copy stands
  add GIT_URL[@REV]    show its code, ask, install it and pin the commit;
                       --folder PATH if it is not the repository's top,
                       --name NAME to call it otherwise
  update [NAME]        show what has changed upstream, ask, and move the pin
  install [NAME]       fetch pinned commits whose copy is missing or changed
  remove NAME

--project means the project's .agents/plugins.json, and not your own.
--trust answers yes.`

// command is one run of "agent plugin".
type command struct {
	*host.Host
	// arg is the URL or the name, if one was given.
	arg, folder, name string
	inProject         bool
	files             []*plugin.PinFile
}

// Run carries out "agent plugin ARGS".
func Run(ctx context.Context, h *host.Host, args []string) error {
	c := &command{Host: h}
	flags := pflag.NewFlagSet("plugin", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&c.inProject, "project", false, "")
	flags.StringVar(&c.folder, "folder", "", "")
	flags.StringVar(&c.name, "name", "", "")
	err := flags.Parse(args)
	action := cmp.Or(flags.Arg(0), "list")
	c.arg = flags.Arg(1)
	actions := map[string]func(context.Context) error{
		"list": c.list, "add": c.add, "update": c.update, "install": c.install, "remove": c.remove,
	}
	switch {
	case action == "help" || errors.Is(err, pflag.ErrHelp):
		h.User.Print(help)
		return nil
	case err != nil:
	case actions[action] == nil:
		err = suggest.Unknown("action", action, slices.Sorted(maps.Keys(actions)))
	case flags.NArg() > 2 || action != "add" && c.folder+c.name != "":
		err = errors.New("too many arguments")
	case c.arg == "" && (action == "add" || action == "remove"):
		err = fmt.Errorf("%s needs an argument", action)
	}
	if err != nil {
		return frontend.Usagef(`plugin: %w ("agent plugin help" shows the forms)`, err)
	}
	c.files, err = h.Project.PinFiles(!h.Options.SafeMode || c.inProject)
	if err != nil {
		return frontend.Usage(err)
	}
	return actions[action](ctx)
}

// pinned is a pin with its file.
type pinned struct {
	plugin.Pin
	file *plugin.PinFile
}

func (c *command) all() (pins []pinned) {
	for _, file := range c.files {
		for _, pin := range file.Pins {
			pins = append(pins, pinned{pin, file})
		}
	}
	return pins
}

// chosen lists the pins that the name and --project leave, the user's first.
func (c *command) chosen() (pins []pinned, err error) {
	var names []string
	for _, pin := range c.all() {
		if c.inProject && pin.file.Project == "" {
			continue
		}
		names = append(names, pin.Name)
		if c.arg == "" || c.arg == pin.Name {
			pins = append(pins, pin)
		}
	}
	switch {
	case c.arg != "" && len(pins) == 0:
		return nil, frontend.Usage(suggest.Unknown("plugin", c.arg, names))
	case len(pins) == 0:
		c.User.Print(`No plugin is pinned. "agent plugin add GIT_URL" installs one.`)
	}
	return pins, nil
}

func (c *command) list(context.Context) error {
	pins, err := c.chosen()
	if len(pins) == 0 {
		return err
	}
	var rows [][]string
	for _, pin := range pins {
		trusted, err := c.Project.Trusts(pin.file)
		if err != nil {
			return err
		}
		state := "installed"
		if err := c.Project.Store.Verify(pin.Pin); err != nil {
			state = strings.TrimPrefix(err.Error(), "is ")
		}
		if !trusted {
			state += ", not trusted"
		}
		rows = append(rows, []string{pin.Name, pin.Short(), pin.Source(), c.Dirs.Show(pin.file.Path), state})
	}
	c.User.Print(frontend.Table(0, rows))
	return nil
}

func (c *command) remove(context.Context) error {
	pins, err := c.chosen()
	if err != nil {
		return err
	}
	pin := pins[0]
	if err := c.Project.EditPins(pin.file, func(pins map[string]plugin.Pin) { delete(pins, pin.Name) }); err != nil {
		return err
	}
	c.User.Print(fmt.Sprintf("Removed %s from %s.", pin.Name, c.Dirs.Show(pin.file.Path)))
	store := c.Project.Store
	sharesCopy := func(other pinned) bool { return other.file != pin.file && store.Dir(other.Pin) == store.Dir(pin.Pin) }
	if slices.ContainsFunc(c.all(), sharesCopy) {
		return nil
	}
	return store.Remove(pin.Pin)
}
