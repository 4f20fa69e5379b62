// Package report writes one HTML page about a run. The page needs no other file and no network.
//
// All that comes from the program reaches it through html/template or as JSON, and its scripts set only text.
// Behind that, its content security policy lets no other script run and nothing be fetched.
package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/profile"
	"wrun/host/internal/tools/trace"
	"wrun/internal/excerpt"
)

//go:embed assets
var assets embed.FS

const (
	// MaxOutput is how many bytes of output a page shows.
	MaxOutput      = 512 << 10
	maxOutputLines = 5000
	maxFindings    = 100
)

// Page is what a report tells.
type Page struct {
	Title     string
	Verdict   string
	Flags     []string // those that changed how the job ran
	Timeline  *trace.Timeline
	Findings  []Finding
	Sources   map[string][]byte // by base name
	Output    []job.Printed
	OutputCut bool

	IsSimulated bool
	Profile     *job.Profile // may be nil
	Path        *job.Path    // likewise
	PathLines   []*profile.Line
}

// Finding is a message and the places that it is about.
type Finding struct {
	Kind, Message string
	Places        []string
	IsNote        bool
}

// view is what the template is given.
type view struct {
	*Page
	Shown      []shownFinding
	NotShown   int
	Totals     *totals
	Critical   *criticalPath
	Lines      []outputLine
	LinesCut   bool
	Categories []string
	Data       *data
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

type shownFinding struct {
	Finding
	Excerpts []excerpt.Excerpt
	Missing  []string // places whose source is not at hand
}

type outputLine struct {
	Rank   job.Rank
	Stderr bool
	Text   string
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	page, err := parse("page.html")
	if err != nil {
		return err
	}
	source := excerpt.New(p.Sources)
	v := view{Page: p, Totals: addUp(p.Timeline, source), Categories: trace.CategoryNames[:]}
	v.Lines, v.LinesCut = outputLines(p.Output)
	v.Data = newData(p, v.Totals)
	v.Critical = newCriticalPath(p.PathLines, source)
	for _, f := range p.Findings[:min(len(p.Findings), maxFindings)] {
		shown := shownFinding{Finding: f}
		shown.Excerpts, shown.Missing = source.Around(f.Places)
		v.Shown = append(v.Shown, shown)
	}
	v.NotShown = len(p.Findings) - len(v.Shown)
	script := asset("common.js") + asset("paint.js") + asset("timeline.js") + asset("charts.js") + asset("flames.js") + asset("main.js")
	hash := sha256.Sum256([]byte(script))
	v.Style = template.CSS(asset("page.css"))
	v.Script = template.JS(script)
	v.ScriptHash = base64.StdEncoding.EncodeToString(hash[:])
	return page.Execute(w, v)
}

func parse(name string) (*template.Template, error) {
	return template.New(name).Funcs(template.FuncMap{
		"duration": job.Span, "count": count, "size": func(n int64) job.Size { return job.Size(n) },
		"percent": func(share float64) string { return fmt.Sprintf("%.1f", 100*share) },
	}).ParseFS(assets, "assets/"+name)
}

func asset(name string) string {
	text, _ := assets.ReadFile("assets/" + name) // it is compiled in
	// A browser hashes a script with plain line ends, whatever a checkout has made of them.
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// outputLines cuts writes into lines, and joins the parts of a line that a rank wrote one after the other.
func outputLines(writes []job.Printed) (lines []outputLine, cut bool) {
	open, room := false, MaxOutput
writes:
	for _, w := range writes {
		for text := range strings.Lines(string(w.Text)) {
			room -= len(text)
			if room < 0 || len(lines) == maxOutputLines {
				cut = true
				break writes
			}
			line := outputLine{w.Rank, w.FD == 2, strings.TrimSuffix(text, "\n")}
			if n := len(lines) - 1; open && lines[n].Rank == line.Rank && lines[n].Stderr == line.Stderr {
				lines[n].Text += line.Text
			} else {
				lines = append(lines, line)
			}
			open = !strings.HasSuffix(text, "\n")
		}
	}
	for i := range lines {
		lines[i].Text = displayable(lines[i].Text)
	}
	return lines, cut
}

func displayable(line string) string {
	return strings.ToValidUTF8(strings.TrimSuffix(line, "\r"), "\uFFFD")
}

// count groups digits in threes.
func count(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
