package web

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

// maxErrorText is how much of an error page is worth the model's attention.
const maxErrorText = 2000

// present turns a final answer into a result.
func present(resp *http.Response) (tools.Result, error) {
	failed := resp.StatusCode/100 != 2
	if resp.Request.Method == http.MethodHead {
		headers := summary(resp, "Content-Type", "Content-Length", "Last-Modified", "ETag", "Retry-After")
		return tools.Result{Text: headers, Failed: failed}, nil
	}
	result, err := content(resp)
	if failed { // the status says more than any trouble with its page
		excerpt := text.Clip([]byte(result.Text), maxErrorText)
		return tools.Failure(strings.TrimSpace(summary(resp, "Retry-After") + "\n\n" + excerpt)), nil
	}
	if err == nil && result.Text == "" {
		result.Text = status(resp) + ", with no content"
	}
	return result, err
}

func summary(resp *http.Response, headers ...string) string {
	lines := []string{status(resp)}
	for _, name := range headers {
		if value := resp.Header.Get(name); value != "" {
			lines = append(lines, name+": "+text.Clip([]byte(value), 200))
		}
	}
	return strings.Join(lines, "\n")
}

func content(resp *http.Response) (tools.Result, error) {
	head, _, err := readBody(io.LimitReader(resp.Body, 512))
	if err != nil {
		return tools.Result{}, err
	}
	// Content-Type is often wrong, both for binary files and for source code, so the bytes decide.
	sniffed, _, _ := strings.Cut(http.DetectContentType(head), ";")
	declared, params, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	mediaType := cmp.Or(declared, sniffed)
	isImage := picture.Is(head) && !utf8.Valid(head)
	isText := strings.HasPrefix(sniffed, "text/") || strings.HasPrefix(strings.ToLower(params["charset"]), "utf-16") ||
		strings.HasPrefix(declared, "text/") && !bytes.Contains(head, []byte{0})
	if !isText && !isImage {
		if packing := resp.Header.Get("Content-Encoding"); packing != "" {
			return tools.Result{}, fmt.Errorf("the server sent the encoding %.20q, which was not asked for", packing)
		}
		return tools.Text(describeBinary(mediaType, resp.ContentLength)), nil
	}
	body, cut, err := readBody(io.MultiReader(bytes.NewReader(head), resp.Body))
	switch {
	case err != nil:
		return tools.Result{}, err
	case isImage && cut:
		return tools.Result{}, fmt.Errorf("the image is larger than %d MB", maxBody/1_000_000)
	case isImage:
		image, caption, err := picture.Fit(bytes.NewReader(body))
		if err != nil {
			return tools.Result{}, fmt.Errorf("the image cannot be shown: %w", err)
		}
		return tools.Result{Text: caption, Images: []tools.Image{image}}, nil
	}
	text, err := decode(body, resp.Header.Get("Content-Type"))
	if err == nil && (mediaType == "text/html" || mediaType == "application/xhtml+xml") {
		text, err = markdown(text, resp.Request.URL)
	}
	if cut {
		text = fmt.Sprintf("[Only the first %d MB were read.]\n%s", maxBody/1_000_000, text)
	}
	return tools.Text(text), err
}

func describeBinary(mediaType string, size int64) string {
	text := fmt.Sprintf("This is a binary file of type %.100s", mediaType)
	if size >= 0 {
		text += fmt.Sprintf(" and %d bytes", size)
	}
	return text + ". It was not downloaded; use a command such as curl for that."
}

// readBody reads up to maxBody bytes, and reports whether there were more.
func readBody(r io.Reader) (body []byte, cut bool, err error) {
	body, err = io.ReadAll(io.LimitReader(r, maxBody+1))
	if err != nil {
		return nil, false, fmt.Errorf("the answer broke off: %w", err)
	}
	if len(body) <= maxBody {
		return body, false, nil
	}
	end := maxBody
	for end > maxBody-utf8.UTFMax && !utf8.RuneStart(body[end]) {
		end--
	}
	return body[:end], true, nil
}

func decode(body []byte, contentType string) (string, error) {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	var err error
	// The library sees only the first kilobyte, and takes windows-1252 if that is ASCII.
	if certain || name != "windows-1252" || !utf8.Valid(body) {
		body, err = encoding.NewDecoder().Bytes(body)
	}
	return strings.TrimPrefix(text.Valid(body), "\uFEFF"), err
}
