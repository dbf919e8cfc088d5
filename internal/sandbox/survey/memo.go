package survey

import "agentrc/internal/fingerprint"

// memo remembers what was learnt from some files, until one of them changes.
type memo[T any] map[string]remembered[T]

type remembered[T any] struct {
	value T
	from  map[string]fingerprint.Fingerprint
}

// get calls learn, which returns the value and any further files that it depends on, unless the value is known.
func (m *memo[T]) get(key, file string, learn func() (T, []string)) T {
	old, fresh := (*m)[key]
	for path, then := range old.from {
		fresh = fresh && fingerprint.At(path) == then
	}
	if fresh {
		return old.value
	}
	from := map[string]fingerprint.Fingerprint{file: fingerprint.At(file)}
	settled := from[file].Settled()
	value, others := learn()
	for _, path := range others {
		if path != file {
			from[path] = fingerprint.At(path)
		}
	}
	if *m == nil {
		*m = memo[T]{}
	}
	delete(*m, key)
	if settled {
		(*m)[key] = remembered[T]{value, from}
	}
	return value
}
