package vm_test

import (
	"context"
	"errors"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"agentrc/lua/vm"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOneCallCannotPassTheMemoryLimit(t *testing.T) {
	const setup = `
		local big, many = ("\0"):rep(2^20), {}
		local function times(n, text) local t = {} for i = 1, n do t[i] = text end return t end
		many = times(500, big) `
	for _, call := range []string{
		`big:rep(500)`,
		`table.concat(many)`,
		`table.concat(times(500, ""), big)`,
		`table.concat(times(50000, big:sub(1, 10000)))`,
		`("%s"):rep(500):format(unpack(many))`,
		`("%q"):rep(100):format(unpack(many))`,
		`big:gsub(".+", ("%0"):rep(500))`,
		`("x"):rep(500):gsub(".", big)`,
		`big:rep(12):match(("("):rep(30) .. ("."):rep(2^21) .. (")"):rep(30))`,
		`loadstring("local s = ... return s" .. (" .. s"):rep(100))(big:rep(5))`,
		`big:rep(15):upper()`,
		`print(unpack(many))`,
		`io.write(unpack(many))`,
		`os.date(("%c"):rep(2^22))`,
		`io.open("/dev/zero"):read "*a"`,
		`io.open("/dev/zero"):read "*l"`,
		`load(function() return big end)`,
		`{ big:rep(15), big:rep(15), big:rep(15), big:rep(15), big:rep(15), big:rep(15), big:rep(15), big:rep(15) }`,
	} {
		t.Run(call, func(t *testing.T) {
			s := newState(t, vm.Options{})
			s.SetMaxGrowth(smallLimit)
			before := allocated()
			err := s.run(bounded(t), setup+"pcall(function() return "+call+" end)")
			if err == nil || !strings.Contains(err.Error(), "not enough memory") {
				t.Errorf("got %v, want the memory limit", err)
			}
			if took := allocated() - before; took > 6*smallLimit {
				t.Errorf("it allocated %d MiB", took>>20)
			}
		})
	}
}

// Left alone, each would run for hours.
func TestOneCallCannotOutlastItsTime(t *testing.T) {
	const setup = `big, many = ("a"):rep(2^23), {} for i = 1, 2e5 do many[i] = big end`
	for _, call := range []string{
		`big:find("[" .. ("b"):rep(2^20) .. "a]*c")`,
		`big:find(("a"):rep(2^22) .. ".b")`,
		`big:gsub("", ("%1"):rep(2^20))`,
		`table.sort(many)`,
		`table.sort(many, string.find)`,
	} {
		t.Run(call, func(t *testing.T) {
			s := newState(t, vm.Options{})
			s.expect(t, setup, "")
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			if err := s.run(ctx, call); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the deadline", err)
			}
		})
	}
}
