// Package browsertest drives headless Chromium, for the tests of wrun's pages.
package browsertest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Start returns the context of a new browser's first tab. The browser can reach nothing but 127.0.0.1.
func Start(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1300, 1400),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

// Tab is one that a test uses.
type Tab struct {
	*testing.T
	Ctx context.Context
}

// Do ends the test if an action fails.
func Do[T any](b Tab, action chromedp.Action[T]) T {
	b.Helper()
	value, err := chromedp.Run(b.Ctx, action)
	if err != nil {
		b.Fatal(err)
	}
	return value
}

// Text evaluates a JavaScript expression after the next frame.
func (b Tab) Text(expression string) string {
	b.Helper()
	return Do(b, chromedp.Evaluate[string](`new Promise(requestAnimationFrame).then(async () => String((`+expression+`)))`, chromedp.EvalAwaitPromise))
}

// Expect looks for parts in an expression's value.
func (b Tab) Expect(expression string, parts ...string) {
	b.Helper()
	got := b.Text(expression)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			b.Errorf("%s is %q, which lacks %q", expression, got, part)
		}
	}
}

// Await returns once an expression's value has all of some parts. It waits through loads of the page.
func (b Tab) Await(expression string, parts ...string) {
	b.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for _, part := range parts {
		for {
			got, err := chromedp.Run(b.Ctx, chromedp.Evaluate[string](`String(`+expression+`)`))
			if err == nil && strings.Contains(got, part) {
				break
			}
			if time.Now().After(deadline) {
				b.Fatalf("%s is %q, which lacks %q (error: %v)", expression, got, part, err)
			}
			time.Sleep(30 * time.Millisecond)
		}
	}
}
