// Package progress shows how far a long task has come.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A Bar is redrawn in place on a terminal. Anywhere else it writes a plain line for each tenth of the task.
// Its methods may be called from several goroutines.
type Bar struct {
	out      io.Writer
	label    string
	terminal bool

	mu    sync.Mutex
	shown string // the last text written
}

// New returns a bar that has drawn nothing yet.
func New(out io.Writer, label string) *Bar {
	return &Bar{out: out, label: label, terminal: IsTerminal(out)}
}

// IsTerminal reports whether a bar on out would be redrawn in place.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Set shows that done parts of total are finished.
func (b *Bar) Set(done, total int) {
	const width = 30
	total = max(total, done, 1)
	text := fmt.Sprintf("%s: %d%%\n", b.label, 10*done/total*10)
	if b.terminal {
		filled := strings.Repeat("#", width*done/total)
		text = fmt.Sprintf("\r%s [%-*s] %d%%", b.label, width, filled, 100*done/total)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if text != b.shown {
		b.shown = text
		_, _ = io.WriteString(b.out, text)
	}
}

// Clear takes the bar off the terminal.
func (b *Bar) Clear() {
	if b.terminal {
		_, _ = io.WriteString(b.out, "\r\x1b[K")
	}
}
