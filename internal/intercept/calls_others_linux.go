//go:build !amd64 && !arm64

package intercept

// addOlderCalls has none to add for riscv64. The sandbox runs on no other architecture.
func addOlderCalls(map[uint32]signature) {}
