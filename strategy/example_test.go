package strategy_test

import (
	"fmt"

	"github.com/tbrun/tbrun/strategy"
)

func Example() {
	type Burst struct {
		Size int
		Addr uint32
		Len  uint8
	}
	bursts := strategy.Register("burst", func(strategy.Inputs) *strategy.Strategy[Burst] {
		return strategy.New(func(f *strategy.Fields, b *Burst) {
			strategy.Series(f, &b.Size, 1, 4)
			strategy.Range(f, &b.Addr, 0, 0xffff)
			strategy.Range(f, &b.Len, 1, 16)
		}).
			Require("aligned", "Addr%Size == 0").
			Directed("shortest", Burst{Size: 1, Len: 1}).
			Samples(2)
	})

	// testbench.Run does this part.
	plan, _ := bursts.Plan("TestBurst", strategy.Inputs{Options: strategy.Options{Seed: 7}})
	for i := range plan.Len() {
		row, _ := plan.Row(i).Describe()
		fmt.Println(plan.Row(i).Name(), row.Text)
	}
	// Output:
	// directed-shortest Burst{Size: 1, Addr: 0, Len: 1}
	// Size=1-rand-0 Burst{Size: 1, Addr: 0xd92d, Len: 6}
	// Size=4-rand-0 Burst{Size: 4, Addr: 0xa1f8, Len: 13}
}
