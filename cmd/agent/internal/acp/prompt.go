package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent"
	"agentrc/cmd/agent/internal/app"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

// attachedMark opens each embedded resource. Those follow the user's words in
// the message's text, where the prompt hooks see them.
const attachedMark = "\n\n<attached uri="

// input is a prompt, read.
type input struct {
	agent.Message
	embedded string
}

func (in *input) hasAttachments() bool { return in.embedded != "" || len(in.Attach)+len(in.Images) > 0 }

func withoutAttached(text string) string {
	words, _, _ := strings.Cut(text, attachedMark)
	return words
}

func readPrompt(env *tools.Env, blocks []sdk.ContentBlock) (input, error) {
	var in input
	for i, block := range blocks {
		var err error
		switch {
		case block.Text != nil:
			if i > 0 && blocks[i-1].Text != nil {
				in.Text += "\n"
			}
			in.Text += block.Text.Text
		case block.ResourceLink != nil:
			if path := in.mention(env, block.ResourceLink.Uri); path != "" && !slices.Contains(in.Attach, path) {
				in.Attach = append(in.Attach, path)
			}
		case block.Resource != nil:
			err = in.embed(env, block.Resource.Resource)
		case block.Image != nil:
			err = in.addImage(block.Image.Data)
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
func (in *input) mention(env *tools.Env, uri string) (path string) {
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

func (in *input) embed(env *tools.Env, resource sdk.EmbeddedResourceResource) error {
	if text := resource.TextResourceContents; text != nil {
		in.mention(env, text.Uri)
		// Masked first, since what is too long goes to a file.
		in.embedded += fmt.Sprintf("%s%q>\n%s\n</attached>", attachedMark, text.Uri, env.Cap(env.Launcher.Secrets.Mask(text.Text)))
	}
	if blob := resource.BlobResourceContents; blob != nil {
		in.mention(env, blob.Uri)
		if err := in.addImage(blob.Blob); err != nil {
			return fmt.Errorf("%s is not text, and %w", blob.Uri, err)
		}
	}
	return nil
}

func (in *input) addImage(encoded string) error {
	image, _, err := picture.Fit(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	in.Images = append(in.Images, image)
	return err
}

// insteadOf says what to do in place of a command that an editor cannot have.
// An editor's thread is one session for good, and has no way to ask for a key.
func insteadOf(line app.Line) string {
	if line.Command == nil || line.Command.IsSkill() {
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
