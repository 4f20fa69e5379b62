package compare

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// printed reads lines such as "2:text", each with its rank.
func printed(lines ...string) (all []Line) {
	for _, l := range lines {
		all = append(all, Line{int(l[0] - '0'), l[2:]})
	}
	return all
}

func TestDifference(t *testing.T) {
	exact, anyOrder, near := Rule{}, Rule{AnyOrder: true}, Rule{Tolerance: 1e-3}
	for _, c := range []struct {
		rule     Rule
		expected string
		printed  []Line
		want     string // part of the difference; empty for none
	}{
		{exact, "a\n\nb  \n", printed("0:a \r\n", "0:", "1:b"), ""},
		{exact, "a\nb", printed("1:b", "0:a"), "line 1 of the output, from rank 1, is wrong"},
		{exact, "a\nb", printed("0:a"), "line 2 of the output is missing"},
		{exact, "", printed("3:debug"), "rank 3 printed a line too many"},
		{exact, "a", printed("0: a"), "is wrong"},
		{exact, "Sum 1", printed("0:sum 1"), "only the case of letters differs"},
		{Rule{IgnoreCase: true}, "Sum 1", printed("0:SUM 1"), ""},
		{exact, "1.0", printed("0:1.00"), "is wrong"},
		{near, "x=1000.0, 0.0", printed("0:x=1.0009E+03, -0.0009"), ""},
		{near, "x=1000.0", printed("0:x=1001.1"), "is wrong"},
		{near, "x=1.0", printed("0:x=nan"), "is wrong"},
		{near, "x=1.0", printed("0:x=1e999"), "is wrong"},
		{near, "count 100000", printed("0:count 100001"), "is wrong"},
		{anyOrder, "a\nb\nc", printed("1:b", "0:a", "0:c"), ""},
		{anyOrder, "a\nb", printed("0:b", "0:a"), "rank 0 printed these lines the wrong way round"},
		{anyOrder, "a\na", printed("0:a"), "no rank printed this line"},
		{anyOrder, "a", printed("0:a", "1:a"), "rank 1 printed a line too many"},
		{anyOrder, "0 has 1\n1 has 1", printed("1:1 has 2", "0:0 has 2"), "expected: 0 has 1\n  printed:  0 has 2"},
		{Rule{AnyOrder: true, Tolerance: 0.1}, "0.15\n0.0", printed("0:0.08", "1:0.22"), ""},
	} {
		if got := c.rule.Difference(c.expected, c.printed); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%+v: %q against %v: got %q, want %q", c.rule, c.expected, c.printed, got, c.want)
		}
	}
}

func TestEveryInterleavingPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ranks := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 5), 0, 5), 1, 4).Draw(t, "ranks")
		expected := ""
		var turns []int
		for rank, values := range ranks {
			for _, v := range values {
				expected, turns = expected+fmt.Sprintf("value %d.5\n", v), append(turns, rank)
			}
		}
		var lines []Line
		for _, rank := range rapid.Permutation(turns).Draw(t, "turns") {
			lines, ranks[rank] = append(lines, Line{rank, fmt.Sprintf("value %d.5", ranks[rank][0])}), ranks[rank][1:]
		}
		rule := Rule{AnyOrder: true, Tolerance: rapid.SampledFrom([]float64{0, 1e-6, 0.3}).Draw(t, "tolerance")}
		if difference := rule.Difference(expected, lines); difference != "" {
			t.Fatal(difference)
		}
	})
}
