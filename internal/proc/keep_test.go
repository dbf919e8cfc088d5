package proc_test

import (
	"fmt"
	"testing"

	"agentrc/internal/proc"
)

func TestHeadAndTailKeepTheirEnds(t *testing.T) {
	for _, test := range []struct {
		pieces     []string
		head, tail string
		cut        bool
	}{
		{[]string{"a ", "b\n"}, "a b\n", "a b", false},
		{[]string{"one", " two!"}, "one two!", "two!", false},
		{[]string{"a secret", " end"}, "a secret", "end", true},
		{[]string{"one-long-secret"}, "one-long", "", true},
	} {
		overflowed := false
		head, tail := &proc.Head{Limit: 8, Overflow: func() { overflowed = true }}, &proc.Tail{Limit: 8}
		for _, piece := range test.pieces {
			fmt.Fprint(head, piece)
			fmt.Fprint(tail, piece)
		}
		if head.String() != test.head || head.Cut() != test.cut || overflowed != test.cut || string(tail.Words()) != test.tail {
			t.Errorf("%+v: got %q, cut %v, overflowed %v, and %q", test, head, head.Cut(), overflowed, tail.Words())
		}
	}
}
