package llm

import (
	"bufio"
	"fmt"
	"hash"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"agentrc/internal/text"
)

// claudeVersion finds the version in any spelling of a model: claude-opus-5-5, claude-3.7-sonnet.
var claudeVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`claude[a-z-]*(\d{1,2})(?:[-.](\d{1,2}))?\b`)
})

// BindsReasoning reports whether a model refuses its reasoning once anything before it has changed: the
// system prompt, a tool or a message. Claude does from 5.1 on. Other models need theirs back in any case.
func BindsReasoning(model string) bool {
	model = strings.ToLower(model)
	if !strings.Contains(model, "claude") {
		return false
	}
	version := claudeVersion().FindStringSubmatch(model)
	if version == nil {
		return true // an alias, most likely of the newest
	}
	major, _ := strconv.Atoi(version[1])
	minor, _ := strconv.Atoi(version[2]) // zero if there is none
	return major > 5 || major == 5 && minor >= 1
}

// prefix is a running checksum of a request as it is sent. It covers the reasoning that is sent too, since
// each block is bound to the one before it. A nil prefix is for a model that does not care, and sums to "".
type prefix struct {
	sum    hash.Hash32
	writer *bufio.Writer
}

func newPrefix(system string, tools []Tool) *prefix {
	sum := crc32.NewIEEE()
	p := &prefix{sum, bufio.NewWriter(sum)}
	p.write(system, string(text.JSON(tools))) // encoded, since the log changes a schema's white space
	return p
}

func (p *prefix) add(message Message) {
	if p == nil {
		return
	}
	p.write(string(message.Role))
	for _, part := range message.Parts {
		p.write(string(part.Kind), part.Text, part.ID, part.Name, part.Args, strconv.FormatBool(part.Failed))
		for _, data := range [][]byte{part.Data, part.Opaque} {
			_, _ = p.writer.Write(data)
		}
	}
}

// write cannot fail, since a hash takes everything.
func (p *prefix) write(fields ...string) {
	for _, field := range fields {
		_, _ = p.writer.WriteString(field)
		_ = p.writer.WriteByte(0)
	}
}

func (p *prefix) String() string {
	if p == nil {
		return ""
	}
	_ = p.writer.Flush()
	return fmt.Sprintf("%08x", p.sum.Sum32())
}

// holds reports whether a reply's reasoning is valid after what has been added so far.
func (p *prefix) holds(reply Message) bool { return p == nil || reply.Prefix == p.String() }
