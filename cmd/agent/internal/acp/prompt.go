package acp

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

// attachedMark opens each embedded resource. Those follow the user's words in
// the message's text, where the prompt hooks see them.
const attachedMark = "\n\n<attached uri="

// promptContent is a prompt, read.
type promptContent struct {
	agent.Message
	embedded string
	// sources are the local files that the editor has read for it.
	sources []string
}

func withoutAttached(text string) string {
	words, _, _ := strings.Cut(text, attachedMark)
	return words
}

func readPrompt(env *tools.Env, blocks []block) (promptContent, error) {
	var in promptContent
	for i, block := range blocks {
		var err error
		switch block.Type {
		case "text":
			if i > 0 && blocks[i-1].Type == "text" {
				in.Text += "\n"
			}
			in.Text += block.Text
		case "resource_link":
			if path := in.mention(env, block.URI); path != "" && !slices.Contains(in.Attach, path) {
				in.Attach = append(in.Attach, path)
			}
		case "resource":
			err = in.embed(env, block.Resource)
		case "image":
			err = in.addImage(block.Data)
		default:
			err = errors.New("only text, files and images can be sent")
		}
		if err != nil {
			return in, fmt.Errorf("nothing was sent: %w", err)
		}
	}
	switch {
	case strings.TrimSpace(in.Text) != "":
	case len(in.Images) > 0:
		in.Text = "[image]" // providers refuse an empty text
	default:
		return in, errors.New("the message is empty")
	}
	return in, nil
}

// mention names a resource where it stood among the words, and returns its path if it is a local file.
func (in *promptContent) mention(env *tools.Env, uri string) (path string) {
	name := uri
	if link, err := url.Parse(uri); err == nil && link.Scheme == "file" && (link.Host == "" || link.Host == "localhost") && link.Path != "" {
		path = link.Path
		// A fragment says which lines were selected.
		name = strings.TrimSuffix("@"+env.Show(path)+"#"+link.Fragment, "#")
	}
	if in.Text != "" && strings.TrimRight(in.Text, " \n\t(\"'`") == in.Text {
		in.Text += " "
	}
	in.Text += name
	return path
}

func (in *promptContent) embed(env *tools.Env, file resource) error {
	in.sources = append(in.sources, in.mention(env, file.URI))
	if file.Blob == "" {
		// Masked first, since what is too long goes to a file.
		in.embedded += fmt.Sprintf("%s%q>\n%s\n</attached>", attachedMark, file.URI, env.Cap(env.Launcher.Secrets.Mask(file.Text)))
	} else if err := in.addImage(file.Blob); err != nil {
		return fmt.Errorf("%s is not text, and %w", file.URI, err)
	}
	return nil
}

// checkSources refuses the content of a file that the agent may never read. One
// that it would ask about has the consent of the user, who attached it.
func (in *promptContent) checkSources(ctx context.Context, current *agent.Agent) error {
	for _, path := range in.sources {
		if path == "" {
			continue
		}
		read := tools.Call{Name: tools.ReadTool, Origin: tools.FromUser, Args: string(text.JSON(map[string]string{"path": path}))}
		if judged := current.Gate().Evaluate(ctx, read); judged.Verdict == permissions.Deny && !judged.Invalid {
			return fmt.Errorf("nothing was sent: %s", judged.Explain())
		}
	}
	return nil
}

func (in *promptContent) addImage(encoded string) error {
	image, _, err := picture.Fit(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	in.Images = append(in.Images, image)
	return err
}

// insteadOf says what to do in place of a command that an editor cannot have.
// An editor's thread is one session for good, and has no way to ask for a key.
func insteadOf(line host.Line) string {
	if line.Command == nil || line.Command.Skill != nil {
		return ""
	}
	switch line.Command.Name {
	case "clear":
		return "begin a new thread"
	case "resume":
		return "open the session from the editor's history"
	case "exit", "quit":
		return "close the thread"
	case "setup":
		if line.Args != "" {
			return ""
		}
		return `run "agent" in a terminal and use it there, then /reload here`
	case "fork":
		return `run "agent --resume" in a terminal, and use it there`
	default:
		return ""
	}
}
