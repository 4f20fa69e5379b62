package serve_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
)

type event struct {
	End struct{ Verdict, Report, Feedback string }
}

func lastEvent(t testing.TB, answer string) event {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(answer), "\n")
	return decode[event](t, lines[len(lines)-1])
}

// program has the body on its line 7.
func program(body string) string {
	return "#include <mpi.h>\n#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {\n  int rank;\n" +
		"  MPI_Init(&argc, &argv); MPI_Comm_rank(MPI_COMM_WORLD, &rank);\n  " + body + "\n  MPI_Finalize();\n}\n"
}

func TestLanguages(t *testing.T) {
	t.Parallel()
	player := join(t, newSite(t, "").link)
	for _, id := range []string{"c", "cpp", "fortran", "go"} {
		path := "/api/exercises/" + id
		files := decode[struct{ Starter object }](t, player.get(path)).Starter
		sent := settings("run", files)
		player.expect(http.StatusOK, "POST "+path+"/runs", sent, `"verdict":"ok"`, `{"rank":0,`)
		sent["nodes"] = 2
		player.expect(http.StatusOK, "POST "+path+"/runs", sent, `"verdict":"ok"`, `{"rank":0,`, "simulated time")
		for name, text := range files {
			files[name] = "\n\n) wrong\n" + text.(string)
			player.expect(http.StatusOK, "POST "+path+"/runs", sent, `"verdict":"build"`, `{"file":"`+name+`","line":3,"isError":true`)
		}
	}
}

func TestRuns(t *testing.T) {
	t.Parallel()
	player := join(t, newSite(t, "").link)
	const runs, onItsLine = "POST /api/exercises/c/runs", `{"file":"sum.c","line":7,"isError":true`
	for _, c := range []struct {
		mode, body string
		want       []string
	}{
		{"run", `char word[9]; if (!rank && scanf("%8s", word)) fprintf(stderr, "%s %s\n", word, argv[1]);`, []string{`{"rank":0,"text":"typed 10","isStderr":true}`}},
		{"run", `if (!rank) { FILE *f = fopen("out.txt", "w"); fputc(fgetc(fopen("data.txt", "r")), f); fclose(f); }`, []string{`"written":{"out.txt":"d"}`}},
		{"run", `MPI_Recv(&rank, 1, MPI_INT, (rank + 1) % 3, 77, MPI_COMM_WORLD, 0);`, []string{`"deadlock"`, onItsLine, "tag = 77"}},
		{"run", `for (;;) puts("more");`, []string{`"verdict":"output"`}},
		{"run", `for (;;) *(volatile char *)malloc(1 << 20) = 1;`, []string{`"verdict":"memory"`}},
		{"check", `int past = 4, *a = malloc(16); a[past] = 1;`, []string{onItsLine, `{"name":"past","value":"4"}`}},
		{"explore", `if (rank) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); else for (int i = 0, n; i < 2; i++) { MPI_Recv(&n, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, 0); printf("%d\n", n); }`, []string{`"varies"`, `!"seed":0`}},
		{"scale", `for (volatile int i = 0; i < 9; i++);`, []string{"speed-up", `"report":"/runs/`}},
	} {
		files := work(program(c.body))
		files["data.txt"] = "data"
		sent := settings(c.mode, files)
		sent["input"] = "typed"
		player.expect(http.StatusOK, runs, sent, c.want...)
	}
}

// startRunaway returns the rest of a run's answer, once the run has printed.
func startRunaway(c client) io.ReadCloser {
	response := c.request("POST "+sum+"/runs", settings("run", work(program(`puts("started"); fflush(stdout); for (;;) MPI_Wtime();`))))
	lines := bufio.NewReader(response.Body)
	for line := ""; !strings.Contains(line, "started"); {
		var err error
		line, err = lines.ReadString('\n')
		check(c, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{lines, response.Body}
}

func TestRunaways(t *testing.T) {
	t.Parallel()
	teacher := join(t, newSite(t, course).link)
	ada, bo := teacher.enrol("Ada"), teacher.enrol("Bo")
	first := startRunaway(ada)
	defer first.Close()
	second := startRunaway(ada)
	rest, err := io.ReadAll(first)
	check(t, err)
	if got := lastEvent(t, string(rest)).End.Verdict; got != "stopped" {
		t.Errorf("a run that was replaced ended as %q", got)
	}
	bo.expect(http.StatusOK, "POST "+sum+"/runs", settings("run", work(solution(t))), "sum 33")
	second.Close()
	ada.expect(http.StatusOK, "POST "+sum+"/runs", settings("run", work(solution(t))), "sum 33")
}
