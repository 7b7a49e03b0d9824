package esm_test

import (
	"math/bits"
	"testing"

	"github.com/tbrun/tbrun/strategy"
	"github.com/tbrun/tbrun/testbench"
)

// An Event is an error on one channel, while others have errors too.
type Event struct {
	Channel                  uint64
	Others, Enable, Priority uint64
}

var events = strategy.Register("event", func(in strategy.Inputs) *strategy.Strategy[Event] {
	return strategy.New(func(f *strategy.Fields, e *Event) {
		eachChannel(f, &e.Channel, in.Context)
		strategy.Range(f, &e.Others, 0, allChannels)
		strategy.Range(f, &e.Enable, 0, allChannels)
		strategy.Range(f, &e.Priority, 0, allChannels)
	}).
		Require("others_only", "Others>>Channel&1 == 0").
		Samples(40).
		PerCombination()
})

// expectStatus checks STATUS, and all that follows from it.
func (e esm) expectStatus(event Event, status uint64) {
	e.expect(regStatus, status)
	high, low := status&event.Enable&event.Priority, status&event.Enable&^event.Priority
	e.expectPin("irq_hi", high != 0)
	e.expectPin("irq_lo", low != 0)
	e.expect(regPending, lowest(high)|lowest(low)<<8)
}

// lowest is one half of PENDING.
func lowest(channels uint64) uint64 {
	if channels == 0 {
		return 0
	}
	return 0x80 | uint64(bits.TrailingZeros64(channels))
}

func TestInterrupt(t *testing.T) {
	testbench.Run(t, events, func(t *testbench.T, event Event) {
		eventCoverage.Sample(t, event)
		e, own := newESM(t, event.Channel), uint64(1)<<event.Channel
		e.write(regEnable, event.Enable)
		e.write(regPriority, event.Priority)
		e.expectStatus(event, 0)

		e.pulse(own | event.Others)
		e.expectStatus(event, own|event.Others)

		// Only a one in a strobed byte clears, and only its own channel.
		e.regs.TryWrite(e.base+regStatus, allChannels, 0b1110)
		e.write(regStatus, own)
		e.expectStatus(event, event.Others)
	})
}

// An event that comes at the very edge of its clear must not be lost.
func TestEventBeatsClear(t *testing.T) {
	testbench.Run(t, events, func(t *testbench.T, event Event) {
		e, own := newESM(t, event.Channel), uint64(1)<<event.Channel
		e.pulse(event.Others)
		t.Signal("err_i").Set(own)
		e.write(regStatus, allChannels)
		t.Signal("err_i").Set(0)
		e.expect(regStatus, own)
	})
}
