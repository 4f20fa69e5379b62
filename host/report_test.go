package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"wrun/host"
	"wrun/internal/browsertest"
)

// browser is a tab that shows reports.
type browser struct{ browsertest.Tab }

// open shows a result's report, and waits until its scripts have drawn it or given up.
func (b browser) open(result *host.Result, sources map[string][]byte) {
	b.show(result.WriteReport, sources)
	b.Await(`!$('status').textContent.startsWith("Loading")`, "true")
}

func (b browser) show(write func(io.Writer, map[string][]byte) error, sources map[string][]byte) {
	var page bytes.Buffer
	path := filepath.Join(b.TempDir(), "report.html")
	if err := errors.Join(write(&page, sources), os.WriteFile(path, page.Bytes(), 0o600)); err != nil {
		b.Fatal(err)
	}
	browsertest.Do(b.Tab, chromedp.Navigate("file://"+path))
}

// point finds a point of an element, given as a JavaScript pair in terms of its box.
func (b browser) point(id, offset string) (x, y float64) {
	at := browsertest.Do(b.Tab, chromedp.Evaluate[[2]float64](fmt.Sprintf(`{ $('%s').scrollIntoView(); const box = $('%[1]s').getBoundingClientRect(), [x, y] = %s; [box.x + x, box.y + y] }`, id, offset)))
	return at[0], at[1]
}

func (b browser) hover(id, offset string) {
	x, y := b.point(id, offset)
	browsertest.Do(b.Tab, chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

func TestReport(t *testing.T) {
	t.Parallel()
	const source = "testdata/traced.c"
	jobs, tab := jobsOf(t, source), browsertest.Start(t)

	t.Run("traffic", func(t *testing.T) {
		b, j := browser{browsertest.Tab{T: t, Ctx: tab}}, jobs(4, "")
		j.Cluster.Nodes = 2
		b.open(runTraced(t, j, host.OK), nil)
		b.Expect(`$('status').textContent`, "ranks 0 to 3", "6 arrows")
		for cell, want := range map[[2]int]string{
			{0, 3}: "1,000 bytes in 1 transfer", {1, 3}: "50 bytes in 1", {2, 3}: "107 bytes in 2", {2, 0}: "7 bytes in 1", {3, 1}: "0 bytes in 0",
		} {
			b.hover("traffic", fmt.Sprintf("[LEFT + 70 * %d.5, TOP + 70 * %d.5]", cell[1], cell[0]))
			b.Expect(`$('tip').textContent`, fmt.Sprintf("rank %d to rank %d\n%s", cell[0], cell[1], want))
		}
		b.hover("spent", "[box.width - 20, 100]")
		b.Expect(`$('tip').textContent`, "rank 3", "computing: ", "window sync: ")
	})

	t.Run("findings and text", func(t *testing.T) {
		const markup = `</script><img/src=x/onerror=document.title='run'><!--`
		b, j := browser{browsertest.Tab{T: t, Ctx: tab}}, jobs(3, "1 "+markup)
		j.Seed = new(uint64(1))
		result := runTraced(t, j, host.Deadlock)
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		b.open(result, map[string][]byte{"traced.c": []byte("\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n"))})
		b.Expect(`$('findings').querySelector('.message').textContent`, "no rank can go on", "traced.c:41")
		b.Expect(`[...document.querySelectorAll('.named')].map(line => line.textContent).join('|') + '|'`,
			`41    MPI_Recv(`, `</code><img src=x onerror="document.title='run'"> */|43  return MPI_Finalize();|`)
		b.Expect(`$('output').textContent + $('title').textContent.repeat(2)`, "0"+markup, markup+"program")
		b.Expect(`[document.images.length, document.scripts.length, document.title]`, "0,2,program")
		b.hover("timeline", "[box.width - 2, AXIS + 10]")
		b.Expect(`$('tip').textContent`, "MPI_Recv  traced.c:41", "never returned")
		browsertest.Do(b.Tab, chromedp.Click(chromedp.CSS(".named")))
		b.Expect(`$('status').textContent`, "marked: traced.c:41")
		b.open(result, nil)
		b.Expect(`$('findings').textContent`, "No source for traced.c:41, traced.c:43")
	})

	t.Run("critical path and flame graph", func(t *testing.T) {
		b, j := browser{browsertest.Tab{T: t, Ctx: tab}}, jobsOf(t, modelSource)(4, "pipeline 1")
		j.Machine, j.Profile = host.BuiltInMachine("ethernet"), true
		b.open(runTraced(t, j, host.OK), nil)
		b.Expect(`$('path').tBodies[0].rows[0].textContent + $('legend').textContent`, "computing in workmodel.c:20 from model.c:37", "critical path")
		const isMarked = `$('timeline').getContext('2d').getImageData(0, 0, $('timeline').width, $('timeline').height).data.join().includes(',217,72,15,255,')`
		b.Expect(isMarked, "true")
		browsertest.Do(b.Tab, chromedp.Click(chromedp.CSS("#critical")))
		b.Await("!"+isMarked, "true")
		const boxes = `[...$('flames').children].map(box => box.textContent + ' ' + Math.round(parseFloat(box.style.width) / 10)).join('|')`
		b.Expect(boxes, "all ranks 10|", "pipeline model.c:37 10|work model.c:20 10")
		b.Expect(`$('measure').value = 'waiting', $('measure').dispatchEvent(new Event('change'))`, "true")
		browsertest.Do(b.Tab, chromedp.Click(chromedp.CSS(`#flames [title^="MPI_Recv"]`)))
		b.Expect(boxes, "hear model.c:24 10|MPI_Recv 10")
	})

	t.Run("scaling", func(t *testing.T) {
		b := browser{browsertest.Tab{T: t, Ctx: tab}}
		study, err := host.Scale(t.Context(), jobsOf(t, modelSource)(1, "amdahl 240 <img/src=x>"), []int{1, 2, 4, 8}, nil)
		text, readErr := os.ReadFile(modelSource)
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		b.show(study.WriteReport, map[string][]byte{"model.c": text})
		b.Expect(`[...document.querySelectorAll('#speed-up circle')].map(c => c.textContent)`, "1.00 at -n 1,1.67 at -n 2,2.50 at -n 4,3.33 at -n 8")
		b.Expect(`[...document.querySelectorAll('#speed-up circle')].map(c => c.getBoundingClientRect().y).every((y, i, all) => !i || y < all[i - 1])`, "true")
		b.Expect(`document.getElementById('limits').textContent`, "What limits 8 ranks is serial code.", "model.c:20 from model.c:29", "/* work */")
		b.Expect(`[document.images.length, document.getElementById('title').textContent]`, "0,program amdahl 240 <img/src=x>")
	})

	t.Run("a million events", func(t *testing.T) {
		b := browser{browsertest.Tab{T: t, Ctx: tab}}
		b.open(runTraced(t, jobs(256, "1302"), host.OK), nil)
		b.Expect(`$('calls').textContent + $('status').textContent`, "334,336", "ranks 0 to 255", "333,312 arrows: zoom in")
		x, y := b.point("timeline", "[box.width / 2, AXIS]")
		wheel := func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, -9000 }
		browsertest.Do(b.Tab, chromedp.MouseEvent(chromedp.MouseWheel, x, y, wheel))
		browsertest.Do(b.Tab, chromedp.MouseEvent(chromedp.MouseWheel, x, y, wheel, chromedp.ButtonModifiers(chromedp.ModifierShift)))
		b.Await(`$('status').textContent.startsWith("100 ns of ranks 0 to 1")`, "true")
		browsertest.Do(b.Tab, chromedp.Click(chromedp.CSS("#reset")))
		b.Expect(`$('status').textContent`, "ranks 0 to 255")
	})
}
