package acp

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

// attachedMark opens each embedded resource. Those follow the user's words in
// the message's text, where the prompt hooks see them.
const attachedMark = "\n\n<attached uri="

// promptContent is what the blocks of a prompt amount to.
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

func readPrompt(env *tools.Env, blocks []sdk.ContentBlock) (promptContent, error) {
	var in promptContent
	for i, block := range blocks {
		var err error
		switch {
		case block.Text != nil:
			if i > 0 && blocks[i-1].Text != nil {
				in.Text += "\n"
			}
			in.Text += block.Text.Text
		case block.ResourceLink != nil:
			path := in.mention(env, block.ResourceLink.Uri)
			if file := (agent.Attachment{Path: path}); path != "" && !slices.Contains(in.Attach, file) {
				in.Attach = append(in.Attach, file)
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
func (in *promptContent) mention(env *tools.Env, uri string) (path string) {
	name := uri
	if link, err := url.Parse(uri); err == nil && isLocalFile(link) {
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

func isLocalFile(link *url.URL) bool {
	return link.Scheme == "file" && (link.Host == "" || link.Host == "localhost") && link.Path != ""
}

func (in *promptContent) embed(env *tools.Env, resource sdk.EmbeddedResourceResource) error {
	file, binary := orZero(resource.TextResourceContents), orZero(resource.BlobResourceContents)
	uri := cmp.Or(file.Uri, binary.Uri)
	in.sources = append(in.sources, in.mention(env, uri))
	if binary.Blob == "" {
		// Masked first, since what is too long goes to a file.
		content := env.Cap(env.Launcher.Secrets.Mask(file.Text))
		in.embedded += fmt.Sprintf("%s%q>\n%s\n</attached>", attachedMark, uri, content)
		return nil
	}
	if err := in.addImage(binary.Blob); err != nil {
		return fmt.Errorf("%s is not text, and %w", uri, err)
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
		args := text.JSON(map[string]string{"path": path})
		read := tools.Call{Name: tools.ReadTool, Origin: tools.FromUser, Args: string(args)}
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
