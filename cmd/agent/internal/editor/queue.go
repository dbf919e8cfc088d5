package editor

import (
	"os"
	"sync"
)

// jobQueue carries work to the loop. Its pipe holds a byte exactly while there
// are jobs, so the loop can wait for them and for keys in one system call.
type jobQueue struct {
	mu          sync.Mutex
	jobs        []func()
	closed      bool
	ready, wake *os.File
}

func newJobQueue() (*jobQueue, error) {
	ready, wake, err := os.Pipe()
	return &jobQueue{ready: ready, wake: wake}, err
}

// post reports whether the job will run.
func (q *jobQueue) post(job func()) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	if len(q.jobs) == 0 {
		_, _ = q.wake.Write([]byte{0}) // an open, empty pipe takes a byte
	}
	q.jobs = append(q.jobs, job)
	return true
}

// run does the waiting jobs and reports whether there were any.
func (q *jobQueue) run() bool {
	q.mu.Lock()
	jobs := q.jobs
	q.jobs = nil
	if len(jobs) > 0 {
		_, _ = q.ready.Read(make([]byte, 1))
	}
	q.mu.Unlock()
	for _, job := range jobs {
		job()
	}
	return len(jobs) > 0
}

// close refuses new jobs and does those that were accepted.
func (q *jobQueue) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.run()
	q.ready.Close()
	q.wake.Close()
}

// eventQueue is a channel without a limit, so that the loop never waits for
// whoever reads the events.
type eventQueue struct {
	in, out chan Event
}

func newEventQueue() eventQueue {
	q := eventQueue{in: make(chan Event), out: make(chan Event)}
	go q.forward()
	return q
}

func (q eventQueue) emit(event Event) { q.in <- event }

func (q eventQueue) forward() {
	defer close(q.out)
	var waiting []Event
	for {
		var out chan Event
		var next Event
		if len(waiting) > 0 {
			out, next = q.out, waiting[0]
		}
		select {
		case event, open := <-q.in:
			if !open {
				return
			}
			waiting = append(waiting, event)
		case out <- next:
			waiting = waiting[1:]
		}
	}
}

// call does a job in the loop and waits for it.
func (q *jobQueue) call(job func()) {
	finished := make(chan struct{})
	if q.post(func() { defer close(finished); job() }) {
		<-finished
	}
}
