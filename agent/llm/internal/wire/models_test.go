package wire

import (
	"encoding/json"
	"testing"
)

func FuzzListing(f *testing.F) {
	f.Add(`{"data":[{"id":"m","pricing":{"prompt":"0.1","completion":"NaN"}}]}`)
	f.Add(`[{"id":"m","context_length":"long"}]`)
	f.Fuzz(func(t *testing.T, document string) {
		var list Listing
		if json.Unmarshal([]byte(document), &list) != nil {
			return
		}
		for _, id := range list.IDs() {
			// A price that is negative or no number would defeat max_cost, and could not be stored.
			price := list.Find(id).price()
			if _, err := json.Marshal(price); err != nil || price != nil && min(price.Input, price.Output) < 0 {
				t.Errorf("%s costs %+v", id, price)
			}
		}
	})
}
