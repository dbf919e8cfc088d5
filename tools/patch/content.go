package patch

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"agentrc/internal/match"
	"agentrc/internal/safewrite"
	"agentrc/tools/files"
)

// rewrite gives the content that a section makes of a file's.
func (s *section) rewrite(entry safewrite.Entry) ([]byte, error) {
	file, content := s.File, entry.Content
	switch {
	case s.enveloped:
		return s.rewriteEnveloped(entry)
	case file.IsBinary:
		return rewriteBinary(file, content)
	case file.TextFragments == nil:
		if file.OldOIDPrefix != file.NewOIDPrefix && compare(file.NewOIDPrefix, content) == different {
			return nil, errCutShort
		}
		return content, nil
	}
	return s.rewriteUnified(entry)
}

var errLosesBOM = errors.New("its lines would go before the byte order mark, or in another encoding; use edit_file")

// rewriteUnified applies a diff byte for byte, as git does. One that a model
// wrote, and that does not fit so, is matched as an envelope is.
func (s *section) rewriteUnified(entry safewrite.Entry) ([]byte, error) {
	base := compare(s.OldOIDPrefix, entry.Content)
	content, err := rewriteText(s.TextFragments, entry.Content, base)
	if err == nil && (base == same || s.IsDelete || keepsBOM(s.TextFragments, entry.Content, content)) {
		return content, nil
	}
	err = cmp.Or(err, errLosesBOM)
	document, unreadable := files.NewDocument(s.main().real, entry)
	chunks := asChunks(s.TextFragments)
	if unreadable != nil || base == same || s.IsDelete || chunks == nil {
		return nil, err
	}
	content, looseErr := s.rewriteDocument(document, chunks)
	_, isNotebook := document.Notebook()
	// Where the text is there exactly, it was refused for its place, and that stands.
	if looseErr != nil || s.level == match.Exact && document.Format.BOM == "" && !isNotebook {
		return nil, err
	}
	return content, nil
}

// keepsBOM reports whether a file still has its encoding and its byte order mark, or the diff removes that.
func keepsBOM(fragments []*gitdiff.TextFragment, before, after []byte) bool {
	mark := files.Sniff(before).BOM
	if mark != bom {
		return mark == ""
	}
	removes := func(line gitdiff.Line) bool { return line.Op == gitdiff.OpDelete && strings.HasPrefix(line.Line, bom) }
	return bytes.HasPrefix(after, []byte(bom)) || slices.ContainsFunc(fragments[0].Lines, removes)
}

// asChunks gives nil for hunks that mean nothing without their line numbers, or that are about line ends.
func asChunks(fragments []*gitdiff.TextFragment) (chunks []chunk) {
	for _, fragment := range fragments {
		c := chunk{atEnd: fragment.LeadingContext > 0 && fragment.TrailingContext == 0}
		for _, line := range fragment.Lines {
			if line.NoEOL() || strings.HasSuffix(line.Line, "\r\n") {
				return nil
			}
			c.lines = append(c.lines, strings.TrimSuffix(line.String(), "\n"))
		}
		if c.old() == nil {
			return nil
		}
		chunks = append(chunks, c)
	}
	return chunks
}

// rewriteBinary goes by the hashes, which gitdiff ignores: binary data has no context to match.
func rewriteBinary(file *gitdiff.File, content []byte) ([]byte, error) {
	if len(content) > 0 && compare(file.OldOIDPrefix, content) != same {
		return nil, errors.New("it is not the binary file that the patch was made from")
	}
	var out bytes.Buffer
	if err := gitdiff.Apply(&out, bytes.NewReader(content), file); err != nil {
		return nil, fmt.Errorf("its binary data cannot be applied: %w", err)
	}
	if compare(file.NewOIDPrefix, out.Bytes()) == different {
		return nil, errors.New("its binary data does not give the file that the patch names; the patch is damaged")
	}
	return out.Bytes(), nil
}

// likeness says how a file compares with the one that a patch names by its hash.
type likeness int

const (
	unknown likeness = iota
	same
	different
)

func compare(id string, content []byte) likeness {
	if strings.Trim(id, "0") == "" {
		return unknown
	}
	for _, sum := range []hash.Hash{sha1.New(), sha256.New()} {
		fmt.Fprintf(sum, "blob %d\x00", len(content))
		sum.Write(content)
		if strings.HasPrefix(hex.EncodeToString(sum.Sum(nil)), id) {
			return same
		}
	}
	return different
}
