package vm

// SetMaxGrowth lowers the memory limit, so that a test need not take a gigabyte.
func (v *VM) SetMaxGrowth(bytes uint64) { v.maxGrowth = bytes }
