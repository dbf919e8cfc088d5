package event

import "time"

// Unnoticed is how long work may take before a person wonders what is going on.
const Unnoticed = 100 * time.Millisecond

// Announce shows an Activity from when the work has become noticeable until
// done is called. Work that ends sooner shows nothing.
func Announce(what string, show func(Payload)) (done func()) {
	shown := make(chan struct{})
	timer := time.AfterFunc(Unnoticed, func() {
		defer close(shown)
		show(Activity{Text: what})
	})
	return func() {
		if !timer.Stop() {
			<-shown
			show(Activity{})
		}
	}
}
