package report

import (
	"cmp"
	"encoding/xml"
	"io"

	"wrun/grade"
	"wrun/internal/plain"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
	Warnings string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Verdict grade.Verdict `xml:"message,attr"`
	Text    string        `xml:",chardata"`
}

// JUnit writes a test suite for each submission. One that was not graded has an error, and no failure.
func JUnit(w io.Writer, title string, results []*grade.Result) error {
	all := struct {
		XMLName xml.Name     `xml:"testsuites"`
		Name    string       `xml:"name,attr"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Name: plain.Line(title)}
	for _, r := range results {
		r = r.ForStudent()
		suite := junitSuite{Name: plain.Line(r.Name)}
		if r.Verdict == grade.NotGraded {
			suite.Errors = 1
			suite.Cases = []junitCase{{Name: "grading", Class: suite.Name, Error: &junitFault{r.Verdict, r.Message}}}
		}
		for _, c := range r.Cases {
			test := junitCase{Name: c.Name, Class: suite.Name}
			if c.Verdict != grade.OK {
				suite.Failures++
				test.Failure = &junitFault{c.Verdict, cmp.Or(c.Feedback.Text(), r.Message)}
			}
			suite.Cases = append(suite.Cases, test)
		}
		suite.Warnings = r.Warnings
		suite.Tests = len(suite.Cases)
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}
