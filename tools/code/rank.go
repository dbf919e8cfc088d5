package code

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
)

// What counts for and against a symbol. One point is worth twice as many files that mention it.
const (
	exportedBonus = 2
	kindBonus     = 1 // for each step from field to typeName
	depthPenalty  = 0.5
	// secondaryPenalty is for tests, examples, and generated or borrowed code.
	secondaryPenalty = 8
	// perFilePenalty spreads a map over files: it is taken for each doubling of a file's symbols.
	perFilePenalty = 1
	// maxLocalUsers bounds the mentions that count for a name that other packages cannot use as it stands.
	maxLocalUsers = 4
	// mainUsers is how many files the only main function counts as mentioned by.
	mainUsers = 64
	// wordBonus is for each step of a query's match, and outweighs all the rest.
	wordBonus = 50
)

// ranked is a symbol with its score.
type ranked struct {
	*symbol
	file  int // its index among the tree's sources
	score float64
}

func byScore(a, b ranked) int {
	return cmp.Or(cmp.Compare(b.score, a.score), a.file-b.file, cmp.Compare(a.start, b.start))
}

// ranking is the best symbols, and the number of all that were in the running.
type ranking struct {
	best           []ranked
	symbols, files int
}

// baseScoresOf scores each symbol of each outline by what no query changes.
func baseScoresOf(outlines []*outline) [][]float32 {
	counts, scores := newTally(outlines), make([][]float32, len(outlines))
	for i, o := range outlines {
		scores[i] = make([]float32, len(o.symbols))
		for j := range o.symbols {
			scores[i][j] = float32(o.symbols[j].score(counts, o))
		}
	}
	return scores
}

func rank(sources []*source, known outlineSet, q query, limit int) (r ranking) {
	floor := math.Inf(-1)
	var inFile []ranked
	for i, o := range known.outlines {
		// A Go package such as httptest is there for tests.
		base, before := pathScore(sources[i].name, o.generated || strings.HasSuffix(o.unit, "test")), r.symbols
		inPath := q.inPath(sources[i].name)
		inFile = inFile[:0]
		for j := range o.symbols {
			s := &o.symbols[j]
			match := q.match(o, s, inPath)
			if match == 0 && q != nil {
				continue
			}
			r.symbols++
			if score := base + float64(match*wordBonus) + float64(known.baseScores[i][j]); score > floor {
				inFile = append(inFile, ranked{s, i, score})
			}
		}
		if r.symbols > before {
			r.files++
		}
		slices.SortFunc(inFile, byScore)
		for j := range inFile {
			inFile[j].score -= perFilePenalty * math.Log2(float64(j+1))
		}
		r.best = append(r.best, inFile...)
		if len(r.best) > 2*limit {
			slices.SortFunc(r.best, byScore)
			r.best, floor = r.best[:limit], r.best[limit-1].score
		}
	}
	slices.SortFunc(r.best, byScore)
	r.best = r.best[:min(limit, len(r.best))]
	return r
}

func (s *symbol) score(counts tally, o *outline) float64 {
	users, score := counts.users(s.word), kindBonus*float64(s.kind)
	_, name, _ := o.parts(s)
	switch {
	case name == "main" && s.kind == function:
		// Nothing mentions a program's start, which is where a newcomer looks first. Many share the credit.
		return score + exportedBonus + math.Log2(1+mainUsers/math.Sqrt(float64(counts.slot(s.word).definitions)))
	case !s.exported || s.kind == field:
		users = min(users, maxLocalUsers)
	case s.ownerSize > 0 || strings.Contains(name, "."):
		// A method's name is often a common word, so its mentions say less.
		users = math.Sqrt(users)
	case o.unit != "":
		users = min(users, maxLocalUsers) + counts.users(s.qualified)
	}
	if s.exported {
		score += exportedBonus
	}
	return score + math.Log2(1+users)
}

// pathScore judges a file by its path below the top of the tree.
func pathScore(name string, secondary bool) (score float64) {
	dir, file := path.Split(name)
	stem := strings.TrimSuffix(file, path.Ext(file))
	secondary = secondary || strings.HasPrefix(stem, "test_")
	for _, end := range []string{"_test", ".test", "_spec", ".spec", "Test", "Tests", ".min", ".d"} {
		secondary = secondary || strings.HasSuffix(stem, end)
	}
	for folder := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		score -= depthPenalty
		switch folder {
		case "test", "tests", "__tests__", "testdata", "fixtures", "example", "examples", "benchmarks",
			"dist", "vendor", "third_party", "node_modules":
			secondary = true
		}
	}
	if secondary {
		score -= secondaryPenalty
	}
	return score
}
