package report

import (
	"fmt"
	"html"
	"io"
	"strings"
	"unicode"

	"wrun/grade"
	"wrun/internal/plain"
)

const pageHead = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  :root { color-scheme: light dark; --pass: #1a7f37; --fail: #cf222e; --shade: #8881; }
  @media (prefers-color-scheme: dark) { :root { --pass: #56d364; --fail: #ff7b72; } }
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
  h1, h2, p { margin: 0; }
  h1 { font-size: 1.6rem; }
  h2 { font-size: 1rem; flex: 1; }
  header, section > div { display: flex; gap: 1rem; align-items: baseline; justify-content: space-between; }
  header { margin-bottom: 1.5rem; }
  header > p { font-size: 2rem; font-weight: 600; white-space: nowrap; }
  section { border-left: 4px solid var(--tone); background: var(--shade); margin: .6rem 0; padding: .6rem 1rem; --tone: var(--fail); }
  section.ok { --tone: var(--pass); }
  strong { color: var(--tone); white-space: nowrap; }
  span { min-width: 3em; text-align: right; white-space: nowrap; }
  pre { font-size: .85rem; overflow-x: auto; margin: .6rem 0 0; }
</style>
`

// Page writes a page for the student, which needs no other file and runs no script.
func Page(w io.Writer, title string, r *grade.Result) error {
	r = r.ForStudent()
	var page strings.Builder
	add := func(markup string, texts ...string) {
		escaped := make([]any, len(texts))
		for i, text := range texts {
			escaped[i] = html.EscapeString(text)
		}
		fmt.Fprintf(&page, markup+"\n", escaped...)
	}
	section := func(name string, verdict grade.Verdict, earned, feedback string) {
		add(`<section class="%s"><div><h2>%s</h2> <strong>%[1]s</strong> <span>%[3]s</span></div>`, string(verdict), name, earned)
		if feedback != "" {
			add("<pre>%s</pre>", feedback)
		}
		add("</section>")
	}
	page.WriteString(pageHead)
	add("<title>%s: %s</title>\n<header><div><h1>%[2]s</h1><p>%[1]s</p></div><p>%[3]s</p></header>", plain.Line(r.Name), plain.Line(title), score(r))
	if r.Message != "" {
		section("No case was run", r.Verdict, score(r), r.Message)
	} else {
		for _, c := range r.Cases {
			section(c.Name, c.Verdict, fraction(c.Score(), c.Points), c.Feedback)
		}
	}
	_, err := io.WriteString(w, page.String()+"</html>\n")
	return err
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
