package chip

import (
	"testing"

	"github.com/tbrun/tbrun/strategy"
	"github.com/tbrun/tbrun/testbench"
)

func TestMain(m *testing.M) { testbench.Main(m) }

type Row struct{ N, D uint64 }

// Ten rows, numbered by N.
var rows = strategy.Register("rows", func(strategy.Inputs) *strategy.Strategy[Row] {
	return strategy.New(func(f *strategy.Fields, r *Row) {
		strategy.Series(f, &r.N, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
		strategy.Range(f, &r.D, 1, 200)
	})
})

func store(t *testbench.T, r Row) {
	t.Wait(t.Stream("gap").IntN(50))
	t.Signal("d").Set(r.D)
	t.Wait(2)
	if got := t.Signal("q").Get(); got != r.D {
		t.Fatalf("q is %d, want %d", got, r.D)
	}
}

func TestStore(t *testing.T) { testbench.Run(t, rows, store) }
