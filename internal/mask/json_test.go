package mask

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"
)

func TestMaskingJSONMasksEachStringAndNothingElse(t *testing.T) {
	var m Masker
	m.Add("KEY", `a"secret\<value>`)
	m.AddPattern(regexp.MustCompile(`\d{4}`))
	pieces := []string{`a"secret\<value>`, `"`, `\`, "\n", "é", "12", " "}
	for seed := range uint64(500) {
		r, text := rand.New(rand.NewPCG(seed, 0)), ""
		for range r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		shape := func(text string) any { return map[string]any{text: []any{12345.0, text}} }
		raw, _ := json.Marshal(shape(text))
		var got any
		if err := json.Unmarshal(m.JSON(raw), &got); err != nil || !reflect.DeepEqual(got, shape(m.Mask(text))) {
			t.Fatalf("seed %d: %s became %s", seed, raw, m.JSON(raw))
		}
	}
}
