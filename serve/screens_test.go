package serve_test

import (
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestStudentsWork(t *testing.T) {
	t.Parallel()
	const exercises = "../examples/exercises"
	teacher := join(t, newSite(t, exercises).link)
	teacher.expect(http.StatusOK, "PUT /api/schedules", object{"exercise": "01-ring", "closes": time.Now().Add(99 * time.Hour).Unix(), "attempts": 5})
	teacher.expect(http.StatusOK, "PUT /api/schedules", object{"exercise": "13-hybrid", "opens": time.Now().Add(999 * time.Hour).Unix()})
	b := newTab(t, teacher.links("Student 1")[0])
	b.Await(wholeText, "Student 1", "Due ", "0 of 5", "Opens ")
	b.look("exercises")
	b.click("Around a ring")
	b.Await(code, "Pass one number on")
	b.Expect(wholeText, "5 attempts left", "main.c (given)")
	b.look("exercise")

	b.writeCode("void ring_gather(int mine, int *all, int rank, int size) {\n  all[rank] = mien;\n}\n")
	b.click("Run")
	b.Await(remarks, "all[rank] = mien;", "undeclared identifier 'mien'")
	b.look("compiler-error")

	_, deadlock, _ := strings.Cut(read(t, exercises+"/01-ring/wrong/send-first.c"), "*/\n")
	b.writeCode(deadlock)
	b.choose("[name=case]", "four ranks")
	b.click("Check")
	b.Await(status, "deadlock")
	b.Expect(remarks, "MPI_Send(&all[out]", "next = 1 | 2 | 3")
	b.look("deadlock")
	b.click("Timeline")
	b.Await(`document.querySelector("iframe").src`, "/report")
	b.look("timeline")
	b.click("Test")
	b.Await(status, "0 of 2 cases pass")
	b.Await(framed, "four ranks", "See the timeline")
	b.look("test")
	b.click("Submit")
	b.Await(wholeText, "Use one now?")
	b.look("dialog")
	b.click("Submit")
	b.Await(status, "0/10")

	b.writeCode("#include <stdio.h>\nvoid ring_gather(int a, int *b, int rank, int c) { printf(\"<b>%d</b>\\n\", rank); fflush(stdout); for (volatile int i;;) i = 0; }")
	b.click("Run")
	b.Await(output, "<b>0</b>", "<b>3</b>")
	b.Expect(status, "Running")
	b.choose(".results select", "2")
	b.Expect(output+`.includes("<b>3")`, "false")
	b.click("Stop")
	b.Await(status, "stopped")

	b.upload("ring.c", "\ufeff"+strings.ReplaceAll(read(t, exercises+"/01-ring/solution/ring.c"), "\n", "\r\n"))
	b.click("Replace")
	b.Await(code, "MPI_Sendrecv")
	b.click("Download")
	if got := b.downloaded("ring.c"); got != read(t, exercises+"/01-ring/solution/ring.c") {
		t.Errorf("downloaded %q", got)
	}
	b.write("[name=args]", "100")
	b.choose(".results select", "sorted")
	b.click("Explore")
	b.Await(status, "In 20 orders")
	b.Expect(output, "rank 3 has 100 101 104 109")
	b.look("output")
	b.click("Scale")
	b.Await(wholeText, "Plots")
	b.look("plots")
	b.click("Submit")
	b.click("Submit")
	b.Await(status, "10/10")
	b.Await(framed, "hidden case 1")
	b.look("submitted")

	b.click(b.Text(`document.querySelector(".submissions tr:last-child a").innerText`))
	b.Await(wholeText, "Read only")
	b.Await(remarks, "MPI_Send(&all[out]")
	b.Await(framed, "deadlock")
	b.look("submission")
	b.click("Exercises")
	b.Await(wholeText, "2 of 5", "10/10")
	b.click("Sign out")
	b.Await(wholeText, "not signed in")
	b.look("signed-out")
}

func TestTeachersWork(t *testing.T) {
	t.Parallel()
	s := newSite(t, copyOf(t, course))
	b := newTab(t, s.link)
	b.click("Gradebook")
	b.Await(wholeText, "There is no student yet")
	b.look("empty-gradebook")
	b.click("Students")
	b.write("textarea", "Bo\nbo")
	b.click("Add students")
	b.Await(wholeText, "lines 1 and 2")
	b.click("Close")
	b.write("textarea", "<u>Bo</u>\tbo@example.org")
	b.click("Add students")
	b.Await(wholeText, "1 student", "<u>Bo</u>")
	b.upload("roster.csv", "\ufeffLast name;First name;Email\r\nC;Zoë;zoe@example.org\r\nB;Al;al@example.org\r\n")
	b.Await(wholeText, "2 new links", "3 students")
	b.look("students")
	b.click("Download links")
	links := regexp.MustCompile(`http.*`).FindAllString(b.downloaded("links.csv"), -1)
	zoe, al := join(t, links[0]), join(t, links[1])

	b.click("Schedule")
	b.choose("[name=closes]", "2020-01-02T03:04")
	b.write("[name=attempts]", "2")
	b.click("Save")
	b.Await(wholeText, "Saved")
	b.click("Extensions")
	for _, student := range []client{zoe, al} {
		student.expect(http.StatusForbidden, "POST "+sum+"/submissions", submission("a", ""), "has closed")
		b.choose("[name=student]", fmt.Sprint(student.id()))
		b.choose("[name=until]", "2099-01-02T03:04")
		b.click("Grant")
		student.await(sum, `"open"`)
	}
	b.do(chromedp.Reload())
	b.Await(wholeText, "Zoë C: until", "2099")
	b.Expect(`document.querySelector("[name=closes]").value`, "2020-01-02T03:04")
	b.look("schedule")

	b.click("Gradebook")
	b.Await(wholeText, "Nothing has been submitted")
	zoe.expect(http.StatusOK, "POST "+sum+"/submissions", submission("a", solution(t)))
	al.expect(http.StatusOK, "POST "+sum+"/submissions", submission("a", program(`if (!rank) puts("sum 33");`)))
	b.Await(wholeText, "10/10", "4/10", "1 student: wrong-output in “secret-name”")
	file := s.options.Course + "/1-sum/exercise.toml"
	edit(t, file, "points = 4", "points = four")
	b.Await(wholeText, "exercise.toml:11")
	b.look("gradebook")
	edit(t, file, "points = four", "points = 14")
	b.click("Regrade 1-sum")
	b.click("Regrade")
	b.Await(wholeText, "20/20", "14/20", "All is graded")
	b.click("Download marks")
	b.click("Download sources")
	if marks := b.downloaded("marks.csv"); !strings.Contains(marks, "Zoë C,zoe@example.org,,20,") || !strings.Contains(b.downloaded("sources.zip"), "1-sum/Al-B/sum.c") {
		t.Errorf("the downloads lack something; the marks are\n%s", marks)
	}

	b.click("14/20")
	b.Await(wholeText, "Submitted by Al B")
	b.Await(framed, "sum 22962966")
	b.choose("[name=case]", "secret-name")
	b.click("Run")
	b.Await(output, "sum 33")

	b.click("Exercises")
	b.click("A sum <i>of ranks</i>")
	b.Await(wholeText, `<img src=x onerror=`)
	b.Expect(`"live: " + document.querySelectorAll('.statement img, .statement a[href^="javascript"]').length`, "live: 0")

	b.click("Students")
	b.click("New link for Al B")
	b.click("Replace")
	b.Await(wholeText, "1 new link")
	al.expect(http.StatusUnauthorized, "GET "+sum, nil)
	b.open(links[0])
	b.Await(wholeText, "someone else’s")
	b.click("Switch")
	b.Await(wholeText, "Zoë C", "20/20")
	b.open(links[1])
	b.Await(wholeText, "This link does not work")
}

func TestWorkIsKept(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	b := newTab(t, s.link)
	b.writeCode("// reloaded at once")
	b.do(chromedp.Reload())
	b.Await(code, "reloaded at once")
	player := join(t, s.link)
	const draft = "/api/exercises/c/draft"
	player.await(draft, "reloaded at once")

	s.stop()
	b.writeCode("// typed offline")
	b.Await(wholeText, "Not saved", "cannot be reached")
	b.click("Run")
	b.Await(status, "not run")
	b.look("offline")
	b.open("about:blank")
	s.start(t)
	b.open(s.origin)
	b.Await(code, "typed offline")
	b.Await(saving, "Saved")
	player.get(draft, "typed offline")

	// A tab that is not looked at does not catch up, and so edits an old revision.
	other := b.another(s.origin)
	other.Await(code, "typed offline")
	other.Text(`addEventListener("focus", event => event.stopImmediatePropagation(), true)`)
	b.toFront()
	b.writeCode("// first tab")
	player.await(draft, "first tab")
	other.toFront()
	other.writeCode("// second tab")
	other.Await(wholeText, "changed in another tab")
	other.look("conflict")
	player.get(draft, "first tab")
	other.click("Keep this one")
	player.await(draft, "second tab")
	b.toFront()
	b.Text(`dispatchEvent(new Event("focus"))`)
	b.Await(code, "second tab")
}

func TestKeyboard(t *testing.T) {
	t.Parallel()
	b := newTab(t, newSite(t, "").link)
	b.Await(code, "MPI_Init")
	b.tabTo("New")
	b.press(kb.Enter)
	b.press("word.h" + kb.Enter)
	b.Await(focused, "word.h")
	b.press(`#warning by keyboard`)
	b.press(kb.Escape)
	b.tabTo("main.c")
	b.press(kb.Enter)
	b.tabTo("main.c. To leave")
	b.press(`#include "word.h"` + kb.Enter)
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.Await(status, "It took")
	b.Expect(output, "word.h:1", "by keyboard")
	b.look("playground")
	b.press(kb.Escape)
	b.tabTo("Check")
	b.press(" ")
	b.Await(wholeText, "Timeline")
	b.tabTo("Download")
	b.press(kb.Enter)
	if !strings.Contains(b.downloaded("c.zip"), "word.h") {
		t.Error("the download lacks the new file")
	}
}

func TestWaiting(t *testing.T) {
	t.Parallel()
	s := newSite(t, course)
	teacher := join(t, s.link)
	b := newTab(t, teacher.links("Ada")[0])
	b.click("A sum <i>of ranks</i>")
	b.click("Submissions")
	b.Await(wholeText, "Nothing has been submitted")
	// These fill the slots and all the room beside them, and take no processor time.
	sleeper := work("#include <unistd.h>\nint main() { sleep(25); }")
	for i := range 7 * runtime.GOMAXPROCS(0) {
		response := teacher.enrol(fmt.Sprint("Student ", i)).request("POST "+sum+"/runs", settings("run", sleeper))
		defer response.Body.Close()
	}
	b.click("Submit")
	b.Await(status, "in the queue")
	b.click("Run")
	b.Await(status, "waiting")
	b.look("waiting")
}
