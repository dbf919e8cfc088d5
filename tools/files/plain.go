package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// readPlain gives a script the text of the lines that it asks for, or fails: it could not tell a note from the text.
func readPlain(target Target, text io.Reader, args readArgs) (string, error) {
	p := pager{text: bufio.NewReaderSize(text, bufferSize)}
	if _, err := p.skip(max(args.Offset-1, 0)); err != nil {
		return "", err
	}
	if _, err := p.text.Discard(max(args.Column-1, 0)); err != nil {
		return "", fmt.Errorf("column %d is past the end", args.Column)
	}
	var content []byte
	for lines := 0; args.Limit == 0 || lines < args.Limit; {
		part, err := p.text.ReadSlice('\n')
		content = append(content, part...)
		if len(content) > target.env.OutputLimit {
			return "", fmt.Errorf("%s is over %d bytes; read it in parts, with offset and limit",
				target.Name, target.env.OutputLimit)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			lines++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
	if !utf8.Valid(content) && !isSavedOutput(target) {
		return "", fmt.Errorf("%s is not UTF-8; read it with a command such as iconv -f ITS_ENCODING -t UTF-8",
			target.Name)
	}
	return strings.ToValidUTF8(string(content), "\uFFFD"), nil
}
