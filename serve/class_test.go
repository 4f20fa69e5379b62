package serve_test

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestSchedules(t *testing.T) {
	t.Parallel()
	teacher := join(t, newSite(t, course).link)
	ada, bo := teacher.enrol("Ada"), teacher.enrol("Bo")
	set := func(status int, person int64, opens, closes time.Duration, attempts int) {
		at := func(d time.Duration) int64 {
			if d == 0 {
				return 0
			}
			return time.Now().Add(d).Unix()
		}
		teacher.expect(status, "PUT /api/schedules", object{"exercise": "1-sum", "person": person, "opens": at(opens), "closes": at(closes), "attempts": attempts})
	}
	const submit = "POST " + sum + "/submissions"

	set(http.StatusBadRequest, 0, 2*time.Hour, time.Hour, 0)
	set(http.StatusOK, 0, time.Hour, 0, 0)
	ada.expect(http.StatusForbidden, "GET "+sum, nil, "not opened")
	ada.expect(http.StatusForbidden, "POST "+sum+"/runs", settings("test", work("")))
	ada.expect(http.StatusForbidden, submit, submission("a", ""))
	teacher.get(sum)

	set(http.StatusOK, 0, 0, -time.Hour, 1)
	ada.get(sum, `"closed"`)
	ada.expect(http.StatusForbidden, submit, submission("a", ""), "has closed")
	set(http.StatusOK, ada.id(), 0, time.Hour, 0)
	bo.expect(http.StatusForbidden, submit, submission("a", ""), "has closed")
	ada.expect(http.StatusOK, submit, submission("a", ""), `"id":1,`)
	ada.expect(http.StatusOK, submit, submission("a", ""), `"id":1,`)
	ada.expect(http.StatusForbidden, submit, submission("b", ""), "no attempt left")
	set(http.StatusOK, ada.id(), 0, time.Hour, 1)
	ada.expect(http.StatusOK, submit, submission("b", ""), `"id":2,`)
}

func TestDrafts(t *testing.T) {
	t.Parallel()
	ada := join(t, newSite(t, course).link).enrol("Ada")
	save := func(revision int, text string, parts ...string) {
		ada.expect(http.StatusOK, "PUT "+sum+"/draft", object{"revision": revision, "files": work(text)}, parts...)
	}
	save(0, "one", `"isSaved":true`, `"revision":1`)
	save(0, "one", `"isSaved":true`, `"revision":1`)
	save(0, "other", `"isSaved":false`, `"one"`)
	save(1, "two", `"isSaved":true`, `"revision":2`)
	ada.get(sum, `"two"`)
}

func TestGradebook(t *testing.T) {
	t.Parallel()
	s := newSite(t, copyOf(t, course))
	teacher := join(t, s.link)
	ada, formula := teacher.enrol("Ada"), teacher.enrol("=1+1/../x")
	teacher.links("Idle")
	const submit = "POST " + sum + "/submissions"
	constant := program(`if (!rank) puts("sum 33");`)
	ada.expect(http.StatusOK, submit, submission("a", solution(t)))
	ada.expect(http.StatusOK, submit, submission("b", constant))
	formula.expect(http.StatusOK, submit, submission("a", constant))
	teacher.await("/api/class", allDone)
	teacher.get("/api/class", `"case":"secret-name","students":2`)
	teacher.get("/marks.csv", "name,email,id,1-sum,2-later\n'=1+1/../x,,,4,\nAda,,,10,\nIdle,,,,\n")
	zipped := teacher.get("/sources.zip")
	archive, err := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
	check(t, err)
	for name, want := range map[string]string{"1-sum/Ada/sum.c": solution(t), "1-sum/1-1-x/sum.c": constant} {
		if got, err := fs.ReadFile(archive, name); string(got) != want {
			t.Errorf("%s has %q (error: %v)", name, got, err)
		}
	}

	// A mistake is shown with its line, and the last good form is served meanwhile.
	file := s.options.Course + "/1-sum/exercise.toml"
	edit(t, file, "points = 4", "pionts = 4")
	teacher.expect(http.StatusBadRequest, "POST "+sum+"/regrade", nil, "exercise.toml:11")
	teacher.get("/api/overview", "exercise.toml:11")
	ada.get(sum, "Rank 0 prints", "!pionts")
	ada.expect(http.StatusOK, "POST "+sum+"/runs", settings("test", work(constant)), "1 of 1")

	edit(t, file, "pionts = 4", "points = 5")
	teacher.expect(http.StatusOK, "POST "+sum+"/regrade", nil)
	teacher.await("/api/class", allDone)
	teacher.get("/marks.csv", "x,,,5,\nAda,,,11,")
}
