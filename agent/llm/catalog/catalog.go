// Package catalog knows the limits and prices of hosted models, from a table that `make models` writes.
package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/llm"
)

// Models lists the ids that the table has for a provider.
func Models(provider string) []string {
	var ids []string
	for _, r := range rowsWith(table, provider+" ") {
		if r.provider == provider {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// Has reports whether the table has the model as the provider spells it.
func Has(provider, model string) bool {
	_, found := exact(provider, model)
	return found
}

func exact(provider, model string) (row, bool) {
	_, rest, found := strings.Cut(table, "\n"+provider+" "+model+" ")
	facts, _, _ := strings.Cut(rest, "\n")
	return row{provider, model, facts}, found && !strings.Contains(model, " ")
}

// Lookup returns what is known of a model, or the zero Info. One that the provider's rows lack is
// taken for the same model under another spelling, or else takes after the newest of its family.
func Lookup(provider, model string) llm.Info {
	if r, found := exact(provider, model); found {
		info, _ := r.info() // a test reads every row
		return info
	}
	key := [2]string{provider, model}
	known, found := inferred.Load(key)
	if !found {
		known, _ = inferred.LoadOrStore(key, infer(provider, model))
	}
	return known.(llm.Info)
}

// inferred spares each step a search of the table. Its keys are a provider and a model.
var inferred sync.Map

func infer(provider, model string) llm.Info {
	wanted := parseName(model)
	like, found := nearest(provider, wanted)
	if !found {
		return llm.Info{}
	}
	info, _ := like.info()
	if like.provider != provider && !wanted.closed() {
		// Each host of open weights has its own prices, output limit and switches.
		info = llm.Info{ContextWindow: info.ContextWindow}
	}
	// A word that the other lacks, such as "pro" or "fast", may mean many times the price.
	if provider == "codex" || like.name.shared(wanted) < len(wanted.words) {
		info.Price = nil
	}
	if !like.name.equal(wanted) {
		info.Like = like.id
	}
	return info
}

type candidate struct {
	row
	name name
}

func nearest(provider string, wanted name) (candidate, bool) {
	if wanted.brand == "" {
		return candidate{}, false
	}
	var same, family []candidate
	for _, r := range rowsWith(strings.ToLower(table), wanted.brand) {
		c := candidate{r, parseName(r.id)}
		switch {
		case c.name.brand != wanted.brand, r.provider == "codex" && provider != "codex":
		case c.name.equal(wanted):
			same = append(same, c)
		case r.provider == "openrouter" || r.provider == "bedrock": // the maker's own rows speak for a family
		case wanted.mayFollow(c.name):
			family = append(family, c)
		}
	}
	// The provider's own rows come first, and the table's order settles the rest.
	foreign := func(c candidate) int {
		if c.provider == provider {
			return 0
		}
		return 1
	}
	if len(same) > 0 {
		return slices.MinFunc(same, func(a, b candidate) int { return foreign(a) - foreign(b) }), true
	}
	if len(family) == 0 {
		return candidate{}, false
	}
	return slices.MinFunc(family, func(a, b candidate) int {
		return cmp.Or(
			b.name.shared(wanted)-a.name.shared(wanted),
			foreign(a)-foreign(b),
			slices.Compare(b.name.version, a.name.version),
			len(a.name.words)-len(b.name.words),
		)
	}), true
}

// Newest returns the id of the provider's latest model of a family, such as "claude-haiku", or "" if it has none.
func Newest(provider, family string) string {
	wanted, newest := parseName(family), candidate{}
	for _, id := range Models(provider) {
		n := parseName(id)
		ofFamily := n.brand == wanted.brand && slices.Equal(n.words, wanted.words)
		if ofFamily && slices.Compare(n.version, newest.name.version) > 0 {
			newest = candidate{row{id: id}, n}
		}
	}
	return newest.id
}
