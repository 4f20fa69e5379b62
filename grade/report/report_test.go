package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"wrun/grade"
	"wrun/grade/exercise"
	"wrun/internal/plain"
)

const (
	hostile = "=cmd|'/c calc'!A1;@SUM(1)\",<script>alert(1)</script>]]>&amp;\x1b[2J\u202e\x00\xff\r\n../x"
	shown   = `=cmd|'/c calc'!A1;@SUM(1)",<script>alert(1)</script>]]>&amp;\x1b[2J\u202e\x00` + "\ufffd" + `\x0d\x0a../x`
)

func written(t *testing.T, write func(io.Writer, *grade.Result) error) string {
	r := &grade.Result{Name: hostile, Origin: hostile, Verdict: grade.WrongOutput, Cases: []grade.CaseResult{
		{Name: "a", Points: 0.1, Verdict: grade.OK}, {Name: "b", Points: 0.2, Verdict: grade.OK},
		{Name: "c", Points: 1, Verdict: grade.WrongOutput, Feedback: grade.Feedback{Message: plain.Line(hostile)}},
	}}
	var text strings.Builder
	if err := write(&text, r); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(text.String(), "\x1b\u202e\x00\r") {
		t.Errorf("a control character got through: %q", text.String())
	}
	return text.String()
}

func TestTextStaysTextInTheTerminal(t *testing.T) {
	text := written(t, func(w io.Writer, r *grade.Result) error {
		Faults(w, []*grade.Result{{Name: hostile, Verdict: grade.NotGraded}})
		if err := Table(w, []*grade.Result{r}); err != nil {
			return err
		}
		return Feedback(w, hostile, r)
	})
	if strings.Count(text, shown) != 5 || !strings.HasSuffix(text, "score: 0.3/1.3\n") {
		t.Errorf("got %s", text)
	}
}

func TestTextStaysTextInTheGradebook(t *testing.T) {
	e := &exercise.Exercise{Cases: []*exercise.Case{{Name: " +a", Points: 0.1}, {Name: "-b", Points: 0.2}, {Name: "c", Points: 1}}}
	text := written(t, func(w io.Writer, r *grade.Result) error { return Gradebook(w, e, []*grade.Result{r}) })
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	quoted := "'" + strings.Replace(shown, ";@", ";'@", 1)
	want := [][]string{
		{"name", "id", "score", "out of", "verdict", "' +a", "'-b", "c", "from", "note"},
		{quoted, "", "0.3", "1.3", "wrong-output", "0.1", "0.2", "0", quoted, ""},
	}
	if err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestTextStaysTextInThePage(t *testing.T) {
	page, err := html.Parse(strings.NewReader(written(t, func(w io.Writer, r *grade.Result) error { return Page(w, "title", r, nil) })))
	if err != nil {
		t.Fatal(err)
	}
	var holders []string
	for node := range page.Descendants() {
		if node.Type == html.TextNode && strings.Contains(node.Data, shown) {
			holders = append(holders, node.Parent.Data)
		}
	}
	if !reflect.DeepEqual(holders, []string{"title", "p", "pre"}) {
		t.Errorf("the text is whole in %q", holders)
	}
}

func TestTextStaysTextInXMLAndJSON(t *testing.T) {
	var junit struct {
		Suite junitSuite `xml:"testsuite"`
	}
	text := written(t, func(w io.Writer, r *grade.Result) error { return JUnit(w, hostile, []*grade.Result{r}) })
	if err := xml.Unmarshal([]byte(text), &junit); err != nil || junit.Suite.Name != shown || junit.Suite.Failures != 1 ||
		junit.Suite.Cases[2].Failure.Text != shown {
		t.Errorf("%v: %s", err, text)
	}
	var results struct {
		Score  float64
		Format string `json:"test_output_format"`
		Tests  []gradescopeTest
	}
	text = written(t, Gradescope)
	if err := json.Unmarshal([]byte(text), &results); err != nil || results.Score != 0.3 || results.Format != "text" ||
		results.Tests[2].Output != "wrong-output\n"+shown {
		t.Errorf("%v: %s", err, text)
	}
}

func TestPageNames(t *testing.T) {
	got := PageNames([]*grade.Result{{Name: "../Zoë C"}, {Name: "zoë/c"}, {Name: "-$(x)"}, {Name: ".."}})
	if want := []string{"Zoë-C.html", "zoë-c-2.html", "x.html", "submission.html"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
