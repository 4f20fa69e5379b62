package host

import (
	"fmt"
	"strings"
	"testing"

	"wrun/host/internal/job"
)

func TestOutputKeepsRanksOffEachOthersLines(t *testing.T) {
	type printed struct {
		rank job.Rank
		text string
	}
	label := func(rank, _ int) string { return fmt.Sprintf("[%d] ", rank) }
	for _, c := range []struct {
		label  func(rank, fd int) string
		writes []printed
		want   string
	}{
		{nil, []printed{{0, "no newline"}}, "no newline"},
		{nil, []printed{{0, "n? "}, {0, "ok\n"}, {1, "b\n"}}, "n? ok\nb\n"},
		{nil, []printed{{0, "last"}, {1, "words"}}, "last\nwords"},
		{label, []printed{{0, "a\nb"}, {0, "c\n\n"}, {1, "d"}, {0, "e\n"}}, "[0] a\n[0] bc\n[0] \n[1] d\n[0] e\n"},
	} {
		var got strings.Builder
		o := newOutput(t.Context(), &Job{Stdout: &got, Label: c.label}, nil)
		for _, w := range c.writes {
			o.write(w.rank, 1, []byte(w.text))
		}
		if err := o.close(false); err != nil || got.String() != c.want {
			t.Errorf("%v gave %q, %v; want %q", c.writes, &got, err, c.want)
		}
	}
}
