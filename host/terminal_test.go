package host

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTerminalsGetOnlySequencesThatDraw(t *testing.T) {
	kept := []string{"text", "é€😀", "\n", "\r\b\t\a", "\x1b[1;31m", "\x1b[38:2::1:2:3m", "\x1b[2J\x1b[H", "\x1b[3A", "\x1b[?25l", "\x1b7", "\x1b(B", "\xe9 "}
	dropped := []string{
		"\x1b]52;c;ZWNobyBoaQ==\a", "\x1b]0;title\x1b\\", "\x1b]2;" + strings.Repeat("long", 200) + "\x1b\\", "\x1bP$q\"p\x1b\\",
		"\x1b[6n", "\x1b[c", "\x1b[21t", "\x1b[?1000h", "\x1b[?2004l", "\x1b[>4;2m", "\x1b[>1u", "\x1bZ", "\x05", "\u009b", "\x9d",
	}
	rapid.Check(t, func(t *rapid.T) {
		var text, want string
		for range rapid.IntRange(1, 10).Draw(t, "pieces") {
			piece := rapid.SampledFrom(kept).Draw(t, "kept")
			text += rapid.SampledFrom(dropped).Draw(t, "dropped") + piece
			want += piece
		}
		// A string that is never ended hides only the rest of its line.
		text += "\x1b]0;open\nlast"
		want += "\nlast"
		var got strings.Builder
		filter := &terminalFilter{to: &got}
		for text != "" {
			size := rapid.IntRange(1, len(text)).Draw(t, "size")
			if _, err := filter.Write([]byte(text[:size])); err != nil {
				t.Fatal(err)
			}
			text = text[size:]
		}
		if got.String() != want {
			t.Fatalf("got %q, want %q", &got, want)
		}
	})
}
