package slash

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/keyname"
	"agentrc/internal/suggest"
)

// maxSkillCells keeps the skills in the short help to two rows, however many there are.
const maxSkillCells = 110

// keyRows lists the keys, each with what it does. The user's come last, and take the place of ours.
func keyRows(own config.Terminal) [][]string {
	const maxCells = 22 // two abreast fit 80 columns
	rows := builtInKeys()
	for _, key := range own.Keys {
		label := keyname.Label(key.Name)
		rows = slices.DeleteFunc(rows, func(row []string) bool { return row[0] == label })
		for _, row := range rows {
			row[0] = strings.TrimSuffix(row[0], ", "+label)
		}
		rows = append(rows, []string{label, frontend.Clip(cmp.Or(key.Description, key.Source), maxCells)})
	}
	for _, completer := range own.Completers {
		does := cmp.Or(completer.Description, completer.Source)
		rows = append(rows, []string{completer.Trigger + "word", frontend.Clip(does, maxCells)})
	}
	return rows
}

func builtInKeys() [][]string {
	return [][]string{
		{"Enter", "Send, or steer a turn"},
		{"Shift-Enter", "New line; or Ctrl-J"},
		{"Esc", "Stop; twice, /rewind"},
		{"Shift-Tab", "Next mode"},
		{"@path", "Attach a file"},
		{"!command", "Run it yourself"},
		{"Ctrl-V", "Paste an image"},
		{"Ctrl-_", "Undo an edit"},
		{"Up, Ctrl-R", "Earlier messages"},
		{"Ctrl-G", "Write in $EDITOR"},
		{"Ctrl-O", "Open a call in full"},
		{"Ctrl-B", "To the background"},
		{"Ctrl-D", "Leave"},
	}
}

func helpCommand(_ context.Context, h *host.Host, topic string) error {
	commands, width, keys := h.Commands(), h.User.Width(), keyRows(h.Config().Terminal)
	switch {
	case topic == "" && width > 0:
		h.User.Print(shortHelp(commands, keys, width))
	case topic == "" || topic == "all":
		described := frontend.Table(width, frontend.RowsOf(commands, helpRow))
		h.User.Print("Commands\n" + described + "\n\nKeys\n" + frontend.Table(width, keys))
	default:
		return helpWith(h, commands, strings.TrimPrefix(topic, "/"))
	}
	return nil
}

func helpRow(command host.Command) []string {
	return []string{strings.TrimSpace("/" + command.Name + " " + command.Args), command.Help}
}

func helpWith(h *host.Host, commands []host.Command, name string) error {
	var known []string
	for _, command := range commands {
		if command.Name == name {
			h.User.Print(frontend.Table(h.User.Width(), [][]string{helpRow(command)}))
			return nil
		}
		known = append(known, command.Name)
	}
	return frontend.Usage(suggest.Unknown("command", name, known))
}

// shortHelp fits a screen of 80 by 24, with the prompt below it.
func shortHelp(commands []host.Command, keys [][]string, width int) string {
	var rows [][]string
	var skills []string
	for _, command := range commands {
		last := len(rows) - 1
		switch {
		case command.Skill != nil:
			skills = append(skills, "/"+command.Name)
		case command.Group == "":
		case last >= 0 && rows[last][0] == command.Group:
			rows[last][1] += " /" + command.Name
		default:
			rows = append(rows, []string{command.Group, "/" + command.Name})
		}
	}
	if len(skills) > 0 {
		rows = append(rows, []string{"Skills", frontend.Clip(strings.Join(skills, " "), maxSkillCells)})
	}
	return "Commands (/help COMMAND or /help all says more)\n" + frontend.Table(width, rows) +
		"\nKeys\n" + keyTable(keys, width)
}

// keyTable puts the keys two abreast if there is room.
func keyTable(keys [][]string, width int) string {
	const roomForTwo = 76
	if width < roomForTwo {
		return frontend.Table(width, keys)
	}
	var rows [][]string
	for pair := range slices.Chunk(keys, 2) {
		rows = append(rows, slices.Concat(pair...))
	}
	return frontend.Table(0, rows)
}
