package esm_test

import (
	"github.com/tbrun/tbrun/cosim"
	"github.com/tbrun/tbrun/testbench"
)

// In every row: a write has no wait state and a read has one, and the bus's outputs are
// zero but for what a transfer returns.
func init() {
	testbench.Watch(func(t *testbench.T) {
		pin := func(name string) *cosim.Signal { return t.Signal("s_apb_" + name) }
		for waited := false; ; t.Tick() {
			access, write := pin("psel").High() && pin("penable").High(), pin("pwrite").High()
			ready, failed := pin("pready").High(), pin("pslverr").High()
			switch {
			case ready != (access && (write || waited)):
				t.Fatalf("pready is %t out of turn", ready)
			case failed && !ready:
				t.Fatalf("pslverr is high, and no transfer completes")
			case pin("prdata").Get() != 0 && (!ready || write || failed):
				t.Fatalf("prdata is %#x, and no register is read", pin("prdata").Get())
			}
			waited = access && !ready
		}
	})
}
