package wasm

// loopPressure estimates, summed over a function's loops, the locals whose values must get past each.
// wazero spends tens of microseconds on every one. A local counts from its first use to its last,
// or from the start of the function if it is first read.
func loopPressure(code []Instr) int {
	loops, total := 0, 0
	lastUse := map[uint32]int{} // by local: the loops before it
	for i := range code {
		switch in := &code[i]; in.Op {
		case Loop:
			loops++
		case LocalGet, LocalSet, LocalTee:
			if before, used := lastUse[in.Index]; used || in.Op == LocalGet {
				total += loops - before
			}
			lastUse[in.Index] = loops
		}
	}
	return total
}
