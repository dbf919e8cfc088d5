package main

import (
	"os"
	"os/signal"
	"time"
)

// exitTimeout leaves time for the hooks that run at the end.
const exitTimeout = 10 * time.Second

// exitIfStuck ends the program if one of the signals has not done so in time, as when
// it is blocked writing to a pipe that nobody reads. That loses no more than a kill does.
func exitIfStuck(signals ...os.Signal) {
	received := make(chan os.Signal, 1)
	signal.Notify(received, signals...)
	go func() {
		<-received
		time.Sleep(exitTimeout)
		os.Exit(exitInterrupted)
	}()
}
