package dma_test

import (
	"testing"

	"github.com/tbrun/tbrun/testbench"
)

// What a copy leaves in memory does not depend on how the buses stall.
func TestRetimedCopy(t *testing.T) {
	testbench.RunRetimed(t, copies, func(t *testbench.T, c Copy) []byte {
		d := newDMA(t)
		d.ram.Vary()
		d.start(c)
		d.finish(statusDone)
		return d.ram.Peek(c.Dst, c.Len)
	})
}
