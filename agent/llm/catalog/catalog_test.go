package catalog

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"agentrc/agent/llm"
)

// useTable keeps a test from depending on the day's models.
func useTable(t *testing.T) {
	builtIn := table
	table = `# a comment
anthropic claude-haiku-4-5 200000 64000 300 none,low 1,5,0.1,1.25
anthropic claude-opus-4-5-20251101 200000 64000 300 none,low 5,25,0.5,6.25
anthropic claude-opus-5-5 1000000 128000 300 low,max 4,20,0.2,5
anthropic claude-sonnet-5-6 1000000 128000 300 low,max 2,10,0.2,2.5
openai gpt-4o 128000 16384 300 - 2.5,10,1.25,2.5
openai gpt-6.2-sol 272000 128000 1800 low,high 2,10,0.1,2.5 272000:4,15,0.2,5 500000:8,30,0.4,10
moonshot kimi-k3 1048576 65536 0 on 3,15,0.3,3
groq openai/gpt-oss-120b 131072 65536 0 low,high 0.3,0.7,0.3,0.3
codex gpt-6.2-sol 500000 128000 1800 low,high
bedrock anthropic.claude-opus-5-5 1000000 128000 300 low,max 4.4,22,0.22,5.5
`
	inferred.Clear()
	t.Cleanup(func() {
		table = builtIn
		inferred.Clear()
	})
}

func TestEveryRowIsSound(t *testing.T) {
	rows := rowsWith(table, "")
	if len(rows) < 100 || len(table) > 64<<10 {
		t.Errorf("the table has %d rows in %d bytes", len(rows), len(table))
	}
	for _, r := range rows {
		info, err := r.info()
		unknown := func(level string) bool { return !slices.Contains(llm.Efforts(), level) }
		if err != nil || info.ContextWindow <= 0 || info.MaxOutput <= 0 || slices.ContainsFunc(info.Efforts, unknown) {
			t.Errorf("%v: %+v, %v", r, info, err)
		}
	}
}

func TestTiersAndCacheLifetime(t *testing.T) {
	useTable(t)
	info := Lookup("openai", "gpt-6.2-sol")
	if info.CacheLifetime != 30*time.Minute {
		t.Errorf("the cache lasts %v", info.CacheLifetime)
	}
	for usage, want := range map[llm.Usage]float64{
		{Input: 22_000, CacheRead: 250_000, Output: 1000}: 0.079,
		{Input: 50_000, CacheRead: 250_000, Output: 1000}: 0.265,
		{CacheWrite: 600_000}:                             6,
	} {
		if got := info.Price.Cost(usage); got != want {
			t.Errorf("%+v costs %v, want %v", usage, got, want)
		}
	}
}

func TestSpellingsAndFamilies(t *testing.T) {
	useTable(t)
	for _, test := range []struct {
		provider, model string
		window          int
		input           float64 // 0 for no price
		like            string
	}{
		{"anthropic", "claude-opus-4-5", 200_000, 5, ""},
		{"anthropic", "claude-opus-5-5[1m]", 1_000_000, 4, ""},
		{"custom", "anthropic/claude-opus-5.5", 1_000_000, 4, ""},
		{"custom", "bedrock/us.anthropic.claude-opus-4-5-20251101-v1:0", 200_000, 5, ""},
		{"custom", "databricks-Claude-5.5-Opus", 1_000_000, 4, ""},
		{"vertex", "claude-haiku-4-5@20251001", 200_000, 1, ""},
		{"bedrock", "global.anthropic.claude-opus-5-5-v1", 1_000_000, 4.4, ""},
		{"azure", "gpt-6.2-sol-2026-11-05", 272_000, 2, ""},
		{"anthropic", "claude-opus-9", 1_000_000, 4, "claude-opus-5-5"},
		{"anthropic", "claude-opus-4-6", 200_000, 5, "claude-opus-4-5-20251101"},
		{"custom", "~anthropic/claude-opus-latest", 1_000_000, 4, "claude-opus-5-5"},
		{"anthropic", "claude-opus-5-5-fast", 1_000_000, 0, "claude-opus-5-5"},
		{"anthropic", "claude-ballad-6", 1_000_000, 0, "claude-sonnet-5-6"},
		{"openai", "gpt-7", 272_000, 2, "gpt-6.2-sol"},
		{"openai", "gpt-4o-audio", 128_000, 0, "gpt-4o"},
		{"codex", "gpt-7-sol", 500_000, 0, "gpt-6.2-sol"},
		{"moonshot", "kimi-k4", 1_048_576, 3, "kimi-k3"},
		{"custom", "moonshotai/Kimi-K4", 1_048_576, 0, "kimi-k3"},
		{"custom", "gpt-oss:120b", 131_072, 0, ""},
	} {
		info := Lookup(test.provider, test.model)
		var input float64
		if info.Price != nil {
			input = info.Price.Input
		}
		if info.ContextWindow != test.window || input != test.input || info.Like != test.like {
			t.Errorf("%+v: got %d, $%v, like %q", test, info.ContextWindow, input, info.Like)
		}
	}
}

func TestUnknown(t *testing.T) {
	useTable(t)
	for _, model := range []string{"", "llama3", "claude-3-5-haiku", "gpt-3.5-turbo", "kimi-k4-7b", "gpt-oss", "egpt-9"} {
		if info := Lookup("anthropic", model); !reflect.DeepEqual(info, llm.Info{}) {
			t.Errorf("%s: %+v", model, info)
		}
	}
}

func FuzzLookup(f *testing.F) {
	f.Add("anthropic", "us.anthropic.claude-opus-4-5-20251101-v1:0")
	f.Add("openai", "gpt-4o 128000")
	f.Fuzz(func(t *testing.T, provider, model string) {
		if info := Lookup(provider, model); info.Price != nil && info.ContextWindow <= 0 {
			t.Errorf("a price without a window: %+v", info)
		}
	})
}

// BenchmarkInfer is what the first look-up of an unknown model costs.
func BenchmarkInfer(b *testing.B) {
	for b.Loop() {
		infer("custom", "claude-opus-9")
	}
}

func BenchmarkLookup(b *testing.B) {
	for b.Loop() {
		Lookup("openai", "gpt-6.2-sol")
	}
}
