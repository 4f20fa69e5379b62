package serve_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"wrun/internal/browsertest"
)

var screens = flag.String("screens", "", "save a picture of each screen in this folder, light and dark, wide and narrow")

// Expressions for what the page shows.
const (
	wholeText = `document.body.innerText`
	code      = `[...document.querySelectorAll(".cm-line")].map(line => line.textContent).join("\n")`
	status    = `document.querySelector(".results .status").innerText`
	output    = `document.querySelector(".output").innerText`
	saving    = `document.querySelector(".saving").innerText`
	remarks   = `[...document.querySelectorAll(".cm-line.wrong, .annotation")].map(e => e.innerText).join("\n")`
	framed    = `document.querySelector("iframe").contentDocument.body.innerText`
	focused   = `(document.activeElement.ariaLabel ?? document.activeElement.innerText)`
)

// tab is one that a person uses.
type tab struct {
	browsertest.Tab
	downloads string
}

func newTab(t *testing.T, link string) tab {
	b := tab{browsertest.Tab{T: t, Ctx: browsertest.Start(t)}, t.TempDir()}
	b.open(link)
	_, err := chromedp.CallBrowser(b.Ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	check(t, err)
	return b
}

func (b tab) do(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	browsertest.Do(b.Tab, action)
}

func (b tab) open(address string) {
	b.do(chromedp.EmulateViewport(1360, 820))
	b.do(chromedp.Navigate(address))
}

// another opens a second tab of the same browser.
func (b tab) another(address string) tab {
	ctx, closeTab := chromedp.NewContext(b.Ctx)
	b.Cleanup(closeTab)
	b.Ctx = ctx
	b.open(address)
	return b
}

func (b tab) toFront() {
	_, err := chromedp.Call(b.Ctx, cdppage.BringToFront, struct{}{})
	check(b, err)
}

// click presses the mouse on the first button or link with a text or a label.
func (b tab) click(name string) {
	b.Helper()
	control := fmt.Sprintf(`[...(document.querySelector("dialog") ?? document).querySelectorAll("a, button, summary")]
		.find(e => (e.ariaLabel ?? e.innerText) === %q && e.checkVisibility() && !e.disabled)`, name)
	b.Await(control+` ? "found" : document.body.innerText`, "found")
	// Until a new dialog has been drawn, Chromium sends the mouse's clicks to the frame under it.
	if b.Text(`!!document.querySelector("dialog")`) == "true" {
		b.Text(control + ".click()")
		return
	}
	at := browsertest.Do(b.Tab, chromedp.Evaluate[[2]float64](`{ const e = `+control+`; e.scrollIntoView({block: "nearest"});
		const box = e.getClientRects()[0]; [box.x + box.width / 2, box.y + box.height / 2] }`))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) press(keys string, modifiers ...chromedp.Modifier) {
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// write replaces the text of a field or of the editor, as pasting would.
func (b tab) write(selector, text string) {
	b.Helper()
	b.Await(fmt.Sprintf(`!!document.querySelector(%q)`, selector), "true")
	b.do(chromedp.Focus(chromedp.CSS(selector)))
	b.press("a", chromedp.ModifierCtrl)
	_, err := chromedp.Call(b.Ctx, input.InsertText, input.InsertTextParams{Text: text})
	check(b, err)
}

func (b tab) writeCode(text string) {
	b.Helper()
	b.write(".cm-content", text)
}

// choose sets a menu or a date.
func (b tab) choose(selector, value string) {
	b.Helper()
	b.Await(fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("change"))))(document.querySelector(%q))`, value, selector), "true")
}

// tabTo presses Tab until a control has the focus.
func (b tab) tabTo(name string) {
	b.Helper()
	for range 60 {
		b.press(kb.Tab)
		if b.Text(focused+fmt.Sprintf(".startsWith(%q)", name)) == "true" {
			return
		}
	}
	b.Fatalf("Tab never reaches %q", name)
}

func (b tab) upload(name, text string) {
	path := filepath.Join(b.TempDir(), name)
	check(b, os.WriteFile(path, []byte(text), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

func (b tab) downloaded(name string) string {
	b.Helper()
	path := filepath.Join(b.downloads, name)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if text, _ := os.ReadFile(path); len(text) > 0 {
			return string(text)
		}
	}
	return read(b, path)
}

// look checks that a screen fits a phone's width, and saves its pictures if they are wanted.
func (b tab) look(name string) {
	b.Helper()
	for _, view := range []struct {
		name          string
		width, height int64
	}{{"narrow", 390, 1500}, {"wide", 1360, 820}} {
		b.do(chromedp.EmulateViewport(view.width, view.height))
		b.Expect(`"`+name+` fits: " + (document.documentElement.scrollWidth <= innerWidth)`, "fits: true")
		if *screens == "" {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			check(b, err)
			time.Sleep(200 * time.Millisecond) // for frames to be drawn anew
			picture := browsertest.Do(b.Tab, chromedp.CaptureScreenshot())
			check(b, os.WriteFile(filepath.Join(*screens, fmt.Sprintf("%s-%s-%s.png", name, view.name, scheme)), picture, 0o644))
		}
	}
}
