// Package report writes grades for people and for other programs.
//
// The terminal, pages and the gradebook show the results that they are given. JUnit XML and Gradescope's file
// reach students, so they always leave out what happened in hidden cases.
package report

import (
	"math"
	"strconv"

	"wrun/grade"
	"wrun/internal/plain"
)

// points spells a number of points, without the noise of adding fractions.
func points(p float64) string { return strconv.FormatFloat(rounded(p), 'f', -1, 64) }

func rounded(p float64) float64 { return math.Round(p*1e6) / 1e6 }

func fraction(earned, most float64) string { return points(earned) + "/" + points(most) }

// score is "7/10", or a dash if there is no score.
func score(r *grade.Result) string {
	if r.Verdict == grade.NotGraded {
		return "-"
	}
	return fraction(r.Score())
}

func warnings(r *grade.Result) string {
	if r.Warnings == "" {
		return ""
	}
	return "the compiler warned:\n" + plain.Indent("    ", r.Warnings)
}
