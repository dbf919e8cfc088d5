package providers

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"
)

const probeTimeout = 300 * time.Millisecond

// Choice is a provider in set-up's list.
type Choice struct{ Name, About string }

// Choices lists the providers to offer in set-up. A local server is among them
// only if something listens at its address. Nothing is written to it.
func (d *Registry) Choices(ctx context.Context) []Choice {
	entries := d.all()
	listening := make([]string, len(entries))
	var probes sync.WaitGroup
	for i, e := range entries {
		if e.row.Server && !e.offered {
			probes.Go(func() { listening[i] = probe(ctx, e.BaseURL) })
		}
	}
	probes.Wait()

	var choices []Choice
	for i, e := range entries {
		switch {
		case listening[i] != "":
			found := Choice{e.Name, e.row.About + ", if that is what runs at " + listening[i]}
			// It goes beside Ollama. At the top, a hasty Enter would choose an unknown program.
			after := slices.IndexFunc(choices, func(c Choice) bool { return c.Name == Custom })
			choices = slices.Insert(choices, after, found)
		case e.offered && e.problem == nil:
			choices = append(choices, Choice{e.Name, e.row.About + " (connected)"})
		case !e.row.Server:
			choices = append(choices, Choice{e.Name, e.row.About})
		}
	}
	return choices
}

// probe returns the host and port of address if they take a connection.
func probe(ctx context.Context, address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	dialer := net.Dialer{Timeout: probeTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), parsed.Scheme)))
	if err != nil {
		return ""
	}
	conn.Close()
	return parsed.Host
}
