package compare

import "slices"

// DiffLine is a line of a diff between the expected output and the printed one.
type DiffLine struct {
	Mark Mark
	Text string
}

// Mark says which of the two has a line.
type Mark string

// The marks.
const (
	Both    Mark = " "
	Missing Mark = "-"
	Extra   Mark = "+"
	Skipped Mark = "…" // stands for lines that are not shown
)

const (
	// diffWindow is how many lines of each side are compared, from the first difference on.
	diffWindow  = 300
	diffContext = 2
	maxDiff     = 40
)

// diff lines up two texts by their longest common subsequence. They are the same before first.
func (r Rule) diff(want, got []line, first int) []DiffLine {
	if r.Mode == Numbers {
		// Each line is shown once, however many numbers it has.
		whole := func(lines []line) []line {
			return slices.CompactFunc(slices.Clone(lines[first:]), func(a, b line) bool { return a.index == b.index })
		}
		return shorten(slices.Concat(marked(Missing, whole(want)), marked(Extra, whole(got))))
	}
	diff := marked(Both, got[max(first-diffContext-1, 0):first])
	isCut := max(len(want), len(got)) > first+diffWindow
	want = want[first:min(len(want), first+diffWindow)]
	got = got[first:min(len(got), first+diffWindow)]
	// common[i][j] is the length of that subsequence for want[i:] and got[j:].
	common := make([][diffWindow + 1]uint16, len(want)+1)
	for i := len(want) - 1; i >= 0; i-- {
		for j := len(got) - 1; j >= 0; j-- {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if r.same(want[i], got[j]) {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(want) && j < len(got) || !isCut && (i < len(want) || j < len(got)); {
		switch {
		case i < len(want) && j < len(got) && r.same(want[i], got[j]):
			diff = append(diff, DiffLine{Both, got[j].Text})
			i++
			j++
		case j == len(got) || i < len(want) && common[i+1][j] >= common[i][j+1]:
			diff = append(diff, DiffLine{Missing, want[i].Text})
			i++
		default:
			diff = append(diff, DiffLine{Extra, got[j].Text})
			j++
		}
	}
	if isCut {
		diff = append(diff, DiffLine{Mark: Skipped})
	}
	return shorten(diff)
}

func marked(mark Mark, lines []line) (diff []DiffLine) {
	for _, l := range lines {
		diff = append(diff, DiffLine{mark, l.Text})
	}
	return diff
}

// shorten leaves out the lines that are far from any difference, the middle of a long run of one kind, and the end of a long diff.
func shorten(diff []DiffLine) (short []DiffLine) {
	const longestRun = maxDiff / 3
	run := 0
	for i, l := range diff {
		run++
		if i > 0 && diff[i-1].Mark != l.Mark {
			run = 1
		}
		near := diff[max(i-diffContext, 0):min(i+diffContext+1, len(diff))]
		isShown := slices.ContainsFunc(near, func(l DiffLine) bool { return l.Mark != Both }) && (l.Mark == Both || run <= longestRun)
		switch {
		case isShown && l.Mark != Skipped && len(short) < maxDiff:
			short = append(short, l)
		case len(short) == 0 || short[len(short)-1].Mark != Skipped:
			short = append(short, DiffLine{Mark: Skipped})
		}
	}
	return short
}
