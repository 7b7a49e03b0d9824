package esm_test

import (
	"testing"

	"github.com/tbrun/tbrun/strategy"
	"github.com/tbrun/tbrun/testbench"
)

// In every row, and in any dump given to tbrun check: nothing is signalled before an event.
func init() {
	testbench.Watch(func(t *testbench.T) {
		for events := t.Signal("err_i"); !events.High(); t.Tick() {
			if t.Signal("irq_hi").High() || t.Signal("irq_lo").High() || !t.Signal("err_pin_n").High() {
				t.Fatalf("an interrupt or the error pin is active, with no event since reset")
			}
		}
	})
}

// A Session is a run of firmware, on the module that a channel is wired to.
type Session struct {
	Channel uint64
	Steps   int
}

var sessions = strategy.Register("session", func(in strategy.Inputs) *strategy.Strategy[Session] {
	return strategy.New(func(f *strategy.Fields, s *Session) {
		eachChannel(f, &s.Channel, in.Context)
		strategy.Range(f, &s.Steps, 1, 60)
	}).Samples(30)
})

func TestSession(t *testing.T) {
	testbench.Run(t, sessions, func(t *testbench.T, session Session) {
		e, m := newESM(t, session.Channel), testbench.NewMachine(t)
		e.regs.Vary()
		var model Event
		var status uint64
		m.Rule("raise", func(s *testbench.Step) {
			channels := s.Bits("channels", 8)
			e.pulse(channels)
			status |= channels
		}).Weight(2)
		m.Rule("clear", func(s *testbench.Step) {
			channels := s.Bits("channels", 8)
			e.write(regStatus, channels)
			status &^= channels
		}).When(func() bool { return status != 0 })
		m.Rule("enable", func(s *testbench.Step) {
			model.Enable = s.Bits("channels", 8)
			e.write(regEnable, model.Enable)
		})
		m.Rule("prioritise", func(s *testbench.Step) {
			model.Priority = s.Bits("channels", 8)
			e.write(regPriority, model.Priority)
		})
		m.Invariant(func() { e.expectStatus(model, status) })
		m.Run(session.Steps)
	})
}
