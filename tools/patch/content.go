package patch

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"agentrc/tools/files"
)

// rewrite gives the content that a section makes of a file's.
func (s *section) rewrite(entry files.Entry) ([]byte, error) {
	file, content := s.File, entry.Content
	switch {
	case s.enveloped:
		return s.rewriteEnveloped(entry)
	case file.IsBinary:
		return rewriteBinary(file, content)
	case file.TextFragments == nil && file.OldOIDPrefix != file.NewOIDPrefix && compare(file.NewOIDPrefix, content) == different:
		return nil, errCutShort
	case file.TextFragments == nil:
		return content, nil
	}
	return rewriteText(file.TextFragments, content, compare(file.OldOIDPrefix, content))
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
