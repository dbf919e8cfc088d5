package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"time"

	"agentrc/internal/proc"
)

// exitTimeout leaves time for the hooks that run at the end.
const exitTimeout = 10 * time.Second

// untilSignal returns a context that ends at one of the signals, unless that was ignored at the start.
func untilSignal(parent context.Context, signals ...os.Signal) (context.Context, context.CancelFunc) {
	// Given no signal, NotifyContext would take them all.
	if heeded := slices.DeleteFunc(signals, signal.Ignored); len(heeded) > 0 {
		return signal.NotifyContext(parent, heeded...)
	}
	return context.WithCancel(parent)
}

// exitIfStuck ends the program if one of the signals has not done so in time, as when
// it is blocked writing to a pipe that nobody reads. That loses no more than a kill does.
func exitIfStuck(signals ...os.Signal) {
	received := make(chan os.Signal, 1)
	proc.Notify(received, signals...)
	go func() {
		<-received
		time.Sleep(exitTimeout)
		os.Exit(exitInterrupted)
	}()
}
