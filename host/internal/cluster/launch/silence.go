package launch

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"wrun/internal/control"
)

// Each end of a control channel gives up on the other after a silence.
const (
	// Silence is counted in ticks, not read off the clock, so a process that was suspended blames no other.
	tick = 250 * time.Millisecond

	heartbeat = time.Second
	// maxSilence allows for a heartbeat's period and then TCP's back-off over a 3 s outage.
	maxSilence = 8 * time.Second
	// maxStart allows for a password prompt or a busy Slurm controller.
	maxStart = 2 * time.Minute

	pulsePeriod = 5 * time.Second
	// maxLauncherSilence allows for a user who suspends the launcher and then thinks better of it.
	maxLauncherSilence = 2 * time.Minute
)

// watched is a channel whose silence is measured.
type watched struct {
	from      io.Reader
	listening atomic.Bool  // a read is under way, so silence is the other end's own
	silence   atomic.Int64 // since the last read returned
}

func (w *watched) Read(b []byte) (int, error) {
	w.listening.Store(true)
	n, err := w.from.Read(b)
	w.listening.Store(false)
	w.silence.Store(0)
	return n, err
}

// silentFor counts a tick, and returns how long the channel has now been silent.
func (w *watched) silentFor(tick time.Duration) time.Duration {
	if !w.listening.Load() {
		return 0
	}
	return time.Duration(w.silence.Add(int64(tick)))
}

// await makes a node leave once its launcher has been silent for too long.
func (w *watched) await(ctx context.Context, leave context.CancelCauseFunc) {
	ticker := time.NewTicker(pulsePeriod)
	defer ticker.Stop()
	for w.silentFor(pulsePeriod) <= maxLauncherSilence {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
	leave(fmt.Errorf("the launcher gave no sign of life for %v", maxLauncherSilence))
}

// sendOrders writes a node's stdin until orders is closed. It waits for nothing else in the launcher,
// so pulses go on while the job's output is blocked.
func sendOrders(stdin io.Writer, orders <-chan any, withPulses bool) {
	out := control.NewSender(stdin)
	var pulses <-chan time.Time
	if withPulses {
		out.Send(pulse{})
		pulses = time.Tick(pulsePeriod)
	}
	for {
		select {
		case <-pulses:
			out.Send(pulse{})
		case order, open := <-orders:
			if !open {
				return
			}
			out.Send(order)
		}
	}
}
