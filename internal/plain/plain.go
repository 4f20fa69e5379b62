// Package plain turns files, names and output into text that is safe to compare and to show.
package plain

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives a text file as if it had been saved without a byte order mark, and with Unix line ends.
func Decode(saved []byte) []byte {
	// These decoders replace what they cannot read, so they do not fail.
	text, _, _ := transform.Bytes(textunicode.BOMOverride(encoding.Nop.NewDecoder()), saved)
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// Line spells out each character that would act on a terminal, reorder text or break XML.
func Line(text string) string {
	var shown strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r): // Persian names have joiners
			shown.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&shown, `\x%02x`, r)
		default:
			fmt.Fprintf(&shown, `\u%04x`, r)
		}
	}
	return shown.String()
}

// Excerpt is Line for the first few lines of a text, each cut to a readable width.
func Excerpt(text string, most int) string {
	const width = 240
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if extra := len(lines) - most; extra > 1 {
		lines = append(lines[:most], fmt.Sprintf("... and %d more lines", extra))
	}
	for i, line := range lines {
		if cut := fmt.Sprintf("%.*s", width, line); cut != line {
			line = cut + "..."
		}
		lines[i] = Line(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// Indent puts a prefix before each line.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix)
}

// Lines is Line for each line of a text.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Line(lines[i])
	}
	return strings.Join(lines, "\n")
}
