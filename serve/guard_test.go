package serve_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrivacy(t *testing.T) {
	t.Parallel()
	s := newSite(t, copyOf(t, course))
	teacher := join(t, s.link)
	ada, bo := teacher.enrol("Ada"), teacher.enrol("Bo")
	secrets := []string{"!7654321", "!22962966", "!secret-", "!abort"}

	// This passes the visible case, and tells the hidden one's argument in every way that it can.
	spy := strings.Replace(solution(t), "/* secret-solution */", "", 1)
	spy = strings.Replace(spy, "  MPI_Finalize", `  if (mine > 99) { puts(argv[1]); fputs(argv[1], stderr); MPI_Abort(MPI_COMM_WORLD, mine); } MPI_Finalize`, 1)
	ada.expect(http.StatusOK, "PUT "+sum+"/draft", object{"files": work("of ada")})
	ada.expect(http.StatusOK, "POST "+sum+"/submissions", submission("a", spy))
	teacher.await("/api/class", allDone)
	teacher.get("/submissions/1/feedback", "7654321", "secret-name", "abort", "cases/1")
	teacher.get("/submissions/1/cases/1")
	for _, path := range []string{"/api/overview", sum, sum + "/submissions", "/api/submissions/1", "/submissions/1/feedback"} {
		ada.get(path, secrets...)
	}
	ada.get("/submissions/1/feedback", "4/10")
	ada.expect(http.StatusNotFound, "GET /submissions/1/cases/1", nil)
	ada.expect(http.StatusOK, "POST "+sum+"/runs", settings("test", work(spy)), append(secrets, "1 of 1 cases pass")...)
	hidden := settings("run", work(spy))
	hidden["case"] = "secret-name"
	ada.expect(http.StatusBadRequest, "POST "+sum+"/runs", hidden)

	for _, path := range []string{filepath.Join(s.options.Course, "1-sum/solution/sum.c"), filepath.Join(s.options.Data, "wrun.db")} {
		ada.expect(http.StatusOK, "POST "+sum+"/runs", settings("run", work(fmt.Sprintf("#include %q\n", path))), `"verdict":"build"`, "!SQLite", "!secret-")
		opens := fmt.Sprintf("#include <stdio.h>\nint main() { puts(fopen(%q, \"r\") ? \"opened\" : \"shut\"); }", path)
		ada.expect(http.StatusOK, "POST "+sum+"/runs", settings("run", work(opens)), "shut", "!opened")
	}

	ran := ada.expect(http.StatusOK, "POST "+sum+"/runs", settings("run", work(spy)))
	report := lastEvent(t, ran).End.Report
	ada.get(report, "<html")
	for _, path := range []string{report, "/api/submissions/1", "/submissions/1/feedback", "/submissions/1/cases/0", "/static/..%2fpage.go"} {
		bo.expect(http.StatusNotFound, "GET "+path, nil)
	}
	bo.get(sum, "!of ada")
	bo.get(sum+"/draft", "!of ada")
	stranger := client{t, http.DefaultClient, s.origin}
	for _, line := range []string{"GET /api/class", "POST /api/students", "DELETE /api/students/2", "POST /api/links", "PUT /api/schedules", "POST " + sum + "/regrade", "GET /marks.csv", "GET /sources.zip"} {
		bo.expect(http.StatusForbidden, line, nil)
		stranger.expect(http.StatusUnauthorized, line, nil)
	}
	stranger.expect(http.StatusUnauthorized, "GET "+sum, nil)
}

func TestLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t, course)
	teacher := join(t, s.link)
	links := teacher.links("Ada", "Bo")
	ada, bo := join(t, links[0]), join(t, links[1])
	adasID := ada.id()
	ada.expect(http.StatusOK, "PUT "+sum+"/draft", object{"files": work("of ada")})

	plain := client{t, &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, ""}
	response := plain.request("GET "+links[0], nil)
	response.Body.Close()
	cookie := response.Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || response.Header.Get("Location") != "/" {
		t.Errorf("the link gave %v", response.Header)
	}
	stored := read(t, s.options.Data+"/wrun.db") + read(t, s.options.Data+"/wrun.db-wal")
	if strings.Contains(stored, filepath.Base(links[0])) || strings.Contains(stored, cookie.Value) || !strings.Contains(stored, "of ada") {
		t.Error("the database should hold the work, and neither the link nor the cookie")
	}

	// Being sent to another's link does not make one that person.
	bo.get("/join/" + filepath.Base(links[0]))
	bo.get("/api/overview", `"Bo"`)
	if status, _ := bo.ask("GET "+sum, nil, fmt.Sprint("Wrun-Person: ", adasID)); status != http.StatusUnauthorized {
		t.Errorf("another person's tab got status %d", status)
	}

	answer := teacher.expect(http.StatusOK, "POST /api/links", []int64{adasID})
	ada.expect(http.StatusUnauthorized, "GET "+sum, nil)
	join(t, links[0]).expect(http.StatusUnauthorized, "GET "+sum, nil)
	ada = join(t, decode[struct{ Links []struct{ Link string } }](t, answer).Links[0].Link)
	ada.get(sum, "of ada")

	teacher.expect(http.StatusOK, fmt.Sprint("DELETE /api/students/", adasID), nil)
	ada.expect(http.StatusUnauthorized, "GET "+sum, nil)
	teacher.enrol("ADA").get(sum, "of ada")
	bo.expect(http.StatusOK, "POST /api/leave", nil)
	bo.expect(http.StatusUnauthorized, "GET "+sum, nil)
}

func TestOtherSites(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	player := join(t, s.link)
	for header, want := range map[string]int{
		"Sec-Fetch-Site: same-origin": http.StatusOK,
		"Sec-Fetch-Site: cross-site":  http.StatusForbidden,
		"Sec-Fetch-Site: same-site":   http.StatusForbidden, // another port of this machine
		"Origin: http://127.0.0.1:1":  http.StatusForbidden,
		"Origin: null":                http.StatusForbidden,
		"Host: rebound.example":       http.StatusMisdirectedRequest,
	} {
		if status, body := player.ask("PUT /api/exercises/c/draft", object{"files": work("x")}, header); status != want {
			t.Errorf("%s: status %d, want %d: %s", header, status, want, body)
		}
	}
	player.expect(http.StatusForbidden, "GET /api/class", nil)
	player.expect(http.StatusBadRequest, "POST /api/exercises/c/submissions", submission("a", ""), "takes no submissions")
}

func TestLimits(t *testing.T) {
	t.Parallel()
	teacher := join(t, newSite(t, course).link)
	ada, bo := teacher.enrol("Ada"), teacher.enrol("Bo")
	for _, name := range []string{"", "../x.c", "/x.c", `a\b.c`, "a\n.c", strings.Repeat("x", 200)} {
		ada.expect(http.StatusBadRequest, "PUT "+sum+"/draft", object{"files": object{name: ""}}, "cannot be the name")
	}
	ada.expect(http.StatusBadRequest, "PUT "+sum+"/draft", object{"files": object{"a": "", "a/b": ""}}, "both a file and a folder")
	ada.expect(http.StatusBadRequest, "PUT "+sum+"/draft", "{", "not what this server takes")
	ada.expect(http.StatusRequestEntityTooLarge, "PUT "+sum+"/draft", object{"files": work(strings.Repeat("x", 600<<10))}, "512 KiB")
	ada.expect(http.StatusRequestEntityTooLarge, "POST "+sum+"/runs", strings.Repeat(" ", 4<<20+1), "4 MiB")
	for _, c := range []struct {
		setting string
		value   any
		want    string
	}{
		{"ranks", 65, "1 to 64 ranks"}, {"nodes", 4, "no more nodes"}, {"args", `"a`, "quote"}, {"machine", "cray", "infiniband"},
		{"mode", "fly", "no way to run"}, {"input", strings.Repeat("x", 300<<10), "256 KiB"},
	} {
		sent := settings("run", work(""))
		sent[c.setting] = c.value
		ada.expect(http.StatusBadRequest, "POST "+sum+"/runs", sent, c.want)
	}

	status := http.StatusOK
	for i := 0; i < 100_000 && status != http.StatusTooManyRequests; i++ {
		status, _ = ada.ask("GET "+sum+"/draft", nil)
	}
	if status != http.StatusTooManyRequests {
		t.Error("a flood was never refused")
	}
	bo.get(sum)
}
