package report

import (
	"encoding/json"
	"io"
	"strings"

	"wrun/grade"
)

type gradescopeTest struct {
	Name       string  `json:"name"`
	Score      float64 `json:"score"`
	MaxScore   float64 `json:"max_score"`
	Status     string  `json:"status"`
	Output     string  `json:"output"`
	Visibility string  `json:"visibility"`
}

// Gradescope writes results.json. A submission that was not graded gets neither a score nor tests,
// one of which Gradescope requires, so it cannot be taken for a zero.
func Gradescope(w io.Writer, r *grade.Result) error {
	r = r.ForStudent()
	results := map[string]any{
		"output": r.Message + warnings(r), "stdout_visibility": "hidden",
		"output_format": "text", "test_output_format": "text", "test_name_format": "text",
	}
	var tests []gradescopeTest
	for _, c := range r.Cases {
		test := gradescopeTest{c.Name, c.Score(), c.Points, "passed", c.Feedback.Text(), "visible"}
		if c.Verdict != grade.OK {
			test.Output = strings.TrimSpace(string(c.Verdict) + "\n" + test.Output)
			test.Status = "failed"
		}
		if c.Hidden {
			// Students can submit again and again, and each verdict would tell them one bit.
			test.Visibility = "after_published"
		}
		tests = append(tests, test)
	}
	if earned, _ := r.Score(); r.Verdict != grade.NotGraded {
		results["score"], results["tests"] = rounded(earned), tests
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(results)
}
