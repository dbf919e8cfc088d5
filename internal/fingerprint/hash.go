package fingerprint

import "time"

// Hash is a Fingerprint in one number, for where there are very many. Checkpoints and
// logs hold it, so it must come out the same in every process and version.
type Hash uint64

// racy marks a hash that was taken so soon after a write that another could leave it the same.
const racy Hash = 1

// Hash packs the fingerprint.
func (f Fingerprint) Hash() Hash { return Hash(f.hash) &^ racy }

// HashAt packs a fingerprint that was taken after a moment. If the file
// changed later than a tick before that, the hash is racy.
func (f Fingerprint) HashAt(moment time.Time, tick time.Duration) Hash {
	if f.settledAt(moment, tick) {
		return f.Hash()
	}
	return f.Hash().Racy()
}

// Racy returns a hash that never proves a file unchanged.
func (h Hash) Racy() Hash { return h | racy }

// Unchanged reports whether the file that had h, and now has another hash, is sure to be as it was.
func (h Hash) Unchanged(now Hash) bool { return h&racy == 0 && h == now }

// Alike reports whether two hashes show no change, though a racy one may hide one.
func (h Hash) Alike(other Hash) bool { return h.Racy() == other.Racy() }

// mix hashes numbers alike in every process, which hash/maphash does not.
func mix(numbers ...uint64) (sum uint64) {
	for _, number := range numbers {
		sum = (sum ^ number) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return sum
}
