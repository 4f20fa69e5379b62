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
		{nil, []printed{{0, "0 <shared>"}, {1, "1 "}, {1, "<shared>"}, {2, "2"}, {0, "<shared>"}, {3, "3\n"}}, "0 1 2\n3\n"},
		{label, []printed{{0, "a<shared>"}, {1, "b\n"}}, "[0] a\n[1] b\n"},
		{label, []printed{{0, "a\nb"}, {0, "c\n\n"}, {1, "d"}, {0, "e\n"}}, "[0] a\n[0] bc\n[0] \n[1] d\n[0] e\n"},
	} {
		var got strings.Builder
		o := newOutput(t.Context(), &Job{Stdout: &got, Label: c.label}, nil)
		for _, w := range c.writes {
			text, shared := strings.CutSuffix(w.text, "<shared>")
			o.write(job.Printed{Rank: w.rank, FD: 1, Text: []byte(text), Shared: shared})
		}
		if _, err := o.close(t.Context(), false); err != nil || got.String() != c.want {
			t.Errorf("%v gave %q, %v; want %q", c.writes, &got, err, c.want)
		}
	}
}
