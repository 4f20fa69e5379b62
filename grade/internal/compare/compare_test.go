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
	numbers := Rule{Mode: Numbers}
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
		{exact, "a = 1", printed("0: a  =\t1"), ""},
		{exact, "a = 1", printed("0:a =1"), "is wrong"},
		{Rule{ExactSpaces: true}, "a", printed("0: a"), "only the spaces differ"},
		{exact, "a\nb", printed("0:start", "0:a", "0:b", "0:took 3 s"), "all the expected output is there, but rank 0 printed 2 lines too many\n  extra: start\n  extra: took 3 s"},
		{Rule{Ignore: []string{"^took", "time"}, IgnoreCase: true}, "a\ntime 1", printed("0:Took 3 s", "0:a"), ""},
		{numbers, "25 1060\n-0.50", printed("0:There are 25.", "0:sum=01060, mean -5.0D-01"), ""},
		{numbers, "1 5", printed("0:ranks 1-5"), ""},
		{numbers, "25 1060", printed("0:25 1061"), "number 2 of the output, from rank 0, is wrong"},
		{numbers, "9007199254740993", printed("0:9007199254740992"), "is wrong"},
		{numbers, "25", printed("0:25 in 3 s"), "numbers that are not expected"},
		{Rule{Mode: Numbers, AnyOrder: true}, "0 7\n1 8", printed("1:rank 1 has 8", "0:hello", "0:#0: 7"), ""},
		{Rule{Mode: Patterns}, `took \d+ s`, printed("0:took  12 s"), ""},
		{Rule{Mode: Patterns}, `a|b`, printed("0:ab"), "is wrong"},
		{Rule{Mode: Patterns, AnyOrder: true}, ".*\na.\nab", printed("0:ab", "1:ac", "2:x"), ""},
		{Rule{Mode: Patterns, AnyOrder: true}, ".*\nab\nab", printed("0:ab", "1:ac", "2:x"), "is wrong"},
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
		got := ""
		if d := c.rule.Compare(c.expected, c.printed); d != nil {
			got = d.Message
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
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
		if difference := rule.Compare(expected, lines); difference != nil {
			t.Fatal(difference)
		}
	})
}

func TestDiff(t *testing.T) {
	got := ""
	for _, l := range (Rule{}).Compare("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12", Lines("1\n2\n3\n4\nfive\n6\n7\n8\n9\n10\n11\nmore\n12")).Diff {
		got += string(l.Mark) + l.Text + "|"
	}
	if want := "…| 3| 4|-5|+five| 6| 7|…| 10| 11|+more| 12|"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
