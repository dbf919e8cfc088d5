package paths

// Layer is a folder that takes what confined commands write to a cache.
type Layer struct {
	// Neither has links in it.
	Cache, Dir string
}

// Layers lets file tools find the packages that were downloaded in the sandbox. Inner caches come first.
type Layers []Layer

// OnDisk returns where a clean path is kept. What the user's own cache has is found there.
func (layers Layers) OnDisk(path string) string {
	for _, l := range layers {
		if !Within(l.Cache, path) {
			continue
		}
		if added := l.Dir + path[len(l.Cache):]; !exists(path) && exists(added) {
			return added
		}
		break
	}
	return path
}

// Holds reports whether a path on the disk lies in one of the layers.
func (layers Layers) Holds(path string) bool { return layers.Named(path) != path }

// Named is the reverse of OnDisk.
func (layers Layers) Named(path string) string {
	for _, l := range layers {
		if Within(l.Dir, path) {
			return l.Cache + path[len(l.Dir):]
		}
	}
	return path
}
