package host

import (
	"bytes"
	"io"
	"unicode/utf8"

	"wrun/internal/pattern"
)

const (
	escape  = 0x1b
	enquiry = 0x05 // asks the terminal to type its name
	// longestSequence is more than any sequence that is kept needs.
	longestSequence = 256
)

var (
	// An escape sequence by ECMA-48: a control string, a control sequence, or a short one. A control string that
	// lacks its terminator ends with the line, so that it cannot hide all that follows.
	wholeSequence = pattern.New(`\A\x1b(?:[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)`)
	// What may still become longer.
	openSequence = pattern.New(`\A\x1b(?:[\]PX^_][^\x07\x1b\n]*\x1b?|\[[0-?]*[ -/]*|[ -/]*)\z`)
	// Colours, movements of the cursor, erasing, scrolling, and the modes for the cursor, wrapping and the second screen.
	harmlessSequence = pattern.New(`\A\x1b(?:\[[0-9;:]*[m@A-HJ-MPSTXZ` + "`" + `adefr]|\[[su]|\[\?(?:7|12|25|47|1049)[hl]|\(B|[78DEMc])\z`)
)

// terminalFilter passes on text and the sequences that only draw. Any other could set the clipboard or the title,
// or make the terminal type an answer, which the shell would read once the job is over.
type terminalFilter struct {
	to      io.Writer
	pending []byte // the start of a sequence or a character
	kept    []byte
}

func (f *terminalFilter) Write(text []byte) (int, error) {
	rest := append(f.pending, text...)
	f.kept = f.kept[:0]
	for len(rest) > 0 {
		size, keep := nextPiece(rest)
		if size == 0 {
			break
		}
		if keep {
			f.kept = append(f.kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	// The middle of a long control string makes no difference, as it will be dropped.
	if len(rest) > longestSequence {
		rest = append(rest[:longestSequence-1], rest[len(rest)-1])
	}
	f.pending = bytes.Clone(rest)
	_, err := f.to.Write(f.kept)
	return len(text), err
}

// nextPiece returns the size of the first character or sequence, or 0 if that is not yet whole.
func nextPiece(text []byte) (size int, keep bool) {
	switch {
	case text[0] == escape && openSequence().Match(text):
		return 0, false
	case text[0] == escape:
		sequence := wholeSequence().Find(text)
		return len(sequence), len(sequence) < longestSequence && harmlessSequence().Match(sequence)
	case !utf8.FullRune(text):
		return 0, false
	}
	c, size := utf8.DecodeRune(text)
	if c == utf8.RuneError && size == 1 {
		c = rune(text[0])
	}
	// The controls from 0x80 on are short forms of escape sequences.
	return size, c != enquiry && (c < 0x80 || c > 0x9f)
}
