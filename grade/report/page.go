package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"

	"wrun/grade"
	"wrun/internal/plain"
)

//go:embed page.html
var pageTemplate string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"fraction": fraction, "line": plain.Line, "score": score}).Parse(pageTemplate))
})

// pageView is what the template is given.
type pageView struct {
	*grade.Result
	Title string
	Shown []caseView
}

type caseView struct {
	grade.CaseResult
	Findings []grade.Finding // that no earlier case has
	SameAs   []string        // the cases that have the others
	Link     string
}

// Page writes a page with all that a result has, so a student must get that of [grade.Result.ForStudent].
// The page runs no script. link gives the address at which the timeline of the case with an index is kept.
func Page(w io.Writer, title string, r *grade.Result, link func(index int) string) error {
	view := pageView{Result: r, Title: title}
	firstIn := map[string]string{}
	for i, c := range r.Cases {
		shown := caseView{CaseResult: c}
		for _, f := range c.Feedback.Findings {
			first, isKnown := firstIn[f.Key()]
			if !isKnown {
				firstIn[f.Key()] = c.Name
				shown.Findings = append(shown.Findings, f)
			} else if first != c.Name && !slices.Contains(shown.SameAs, first) {
				shown.SameAs = append(shown.SameAs, first)
			}
		}
		if c.Feedback.Timeline != nil {
			shown.Link = link(i)
		}
		view.Shown = append(view.Shown, shown)
	}
	return page().Execute(w, view)
}

// PageNames gives each submission a file name of its own, which is safe in a shell and on any file system.
func PageNames(results []*grade.Result) []string {
	names := make([]string, len(results))
	taken := map[string]bool{}
	for i, r := range results {
		words := strings.FieldsFunc(r.Name, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.N, unicode.M) && c != '_' })
		base := fmt.Sprintf("%.60s", strings.Join(words, "-"))
		if base == "" {
			base = "submission"
		}
		names[i] = base + ".html"
		for n := 2; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s-%d.html", base, n)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
