package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"agentrc/tools"
)

// readPlain gives a script the text of the lines that it asks for, or fails: it could not tell a note from the text.
func readPlain(target Target, text io.Reader, args readArgs) (string, []tools.Span, error) {
	p := newPager(text)
	if _, err := p.skip(max(args.Offset-1, 0)); err != nil {
		return "", nil, err
	}
	if _, err := p.text.Discard(max(args.Column-1, 0)); err != nil {
		return "", nil, fmt.Errorf("column %d is past the end", args.Column)
	}
	var content []byte
	from := p.offset()
	for lines := 0; args.Limit == 0 || lines < args.Limit; {
		part, err := p.text.ReadSlice('\n')
		content = append(content, part...)
		if len(content) > target.env.OutputLimit {
			return "", nil, fmt.Errorf("%s is over %d bytes; read it in parts, with offset and limit",
				target.Name, target.env.OutputLimit)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			lines++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return "", nil, err
		}
	}
	if !utf8.Valid(content) && !isSavedOutput(target) {
		return "", nil, fmt.Errorf("%s is not UTF-8; read it with a command such as iconv -f ITS_ENCODING -t UTF-8",
			target.Name)
	}
	return strings.ToValidUTF8(string(content), "\uFFFD"), []tools.Span{p.spanFrom(from)}, nil
}
