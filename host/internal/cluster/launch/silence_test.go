package launch

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// gate passes writes on, unless a test holds its token.
type gate struct {
	io.Writer
	token chan struct{}
}

func (g gate) Write(b []byte) (int, error) {
	g.token <- struct{}{}
	defer func() { <-g.token }()
	return g.Writer.Write(b)
}

// serveBehindGate runs a node whose output, after its greeting, no one reads.
func serveBehindGate(t *testing.T, withPulses bool) (token chan struct{}, ended chan error) {
	stdin, toNode := io.Pipe()
	fromNode, stdout := io.Pipe()
	orders, token, ended := make(chan any), make(chan struct{}, 1), make(chan error, 1)
	t.Cleanup(func() { close(orders); stdin.Close(); fromNode.Close() })
	go sendOrders(gate{toNode, token}, orders, withPulses)
	go func() { ended <- Serve(t.Context(), stdin, stdout, "1", "") }()
	if _, err := readGreeting(bufio.NewReader(fromNode)); err != nil {
		t.Fatal(err)
	}
	return token, ended
}

func TestNodeOutlastsItsLauncherBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		token, ended := serveBehindGate(t, true)
		silence := func(length time.Duration) {
			token <- struct{}{}
			time.Sleep(length)
			<-token
			synctest.Wait()
		}
		time.Sleep(time.Hour)
		silence(100 * time.Second)
		silence(100 * time.Second)
		if len(ended) > 0 {
			t.Fatalf("the node gave up on a launcher that was there: %v", <-ended)
		}
		silence(130 * time.Second)
		if len(ended) == 0 {
			t.Fatal("the node runs on")
		}
		if err := <-ended; err == nil || !strings.Contains(err.Error(), "the launcher gave no sign of life for 2m") {
			t.Errorf("got %v", err)
		}
	})
}

func TestNodeThatIsPromisedNoPulsesWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, ended := serveBehindGate(t, false)
		time.Sleep(time.Hour)
		if len(ended) > 0 {
			t.Error(<-ended)
		}
	})
}

// The tests on real hosts cannot hold this promise: on a busy machine they would miss it for other reasons.
func TestSilentNodeIsGoneWithinTenSeconds(t *testing.T) {
	w, waited := &watched{}, tick
	for w.listening.Store(true); w.silentFor(tick) <= maxSilence; {
		waited += tick
	}
	if waited+killDelay > 10*time.Second {
		t.Errorf("a node is given up after %v, and killed %v later", waited, killDelay)
	}
}
