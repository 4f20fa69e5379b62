package grade_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"wrun/grade"
)

// runaways are bodies for the function of the exercise on locks.
var runaways = []string{
	"for (volatile int spin = 1; spin;) continue;",
	"for (;;) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, win), MPI_Win_unlock(owner, win);",
	`for (;;) puts("here");`,
	"for (void *volatile p;;) p = malloc(1 << 20);",
	"for (MPI_Request r;;) MPI_Isend(&amount, 1, MPI_INT, owner, 0, MPI_COMM_WORLD, &r);",
	"for (;;) sleep(1);",
	"volatile int deep[9] = {0}; deposit(amount + deep[0], owner, win); deep[1] = 1;",
}

// writeClass writes a course site's export in which no two submissions are alike. Of each ten, one is a runaway,
// one does not build, three are wrong, and five are right.
func writeClass(b *testing.B, dir string, size int) string {
	wrong, _ := filepath.Glob(dir + "/wrong/*.c")
	file, err := os.Create(filepath.Join(b.TempDir(), "submissions.zip"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	for i := range size {
		source, err := os.ReadFile(dir + "/solution/bank.c")
		switch kind := i % 10; {
		case kind == 0:
			source = fmt.Appendf(nil, "#include <mpi.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"+
				"void deposit(int amount, int owner, MPI_Win win) { %s }\n", runaways[i/10%len(runaways)])
		case kind == 1:
			source = source[:len(source)/2]
		case kind < 5:
			source, err = os.ReadFile(wrong[i%len(wrong)])
		}
		if err != nil {
			b.Fatal(err)
		}
		w, err := archive.Create(fmt.Sprintf("student%03d_%d_%d_bank.c", i, 1000+i, 50000+i))
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n__attribute__((used)) int author(void) { return %d; }\n", source, i)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// BenchmarkClass grades 200 submissions afresh. With -benchtime 2x it also checks that every word is the same again.
func BenchmarkClass(b *testing.B) {
	const dir, size = "../examples/exercises/05-locks", 200
	class, o := writeClass(b, dir, size), options()
	o.Fresh = true
	var previous []*grade.Result
	for b.Loop() {
		results := batch(b, o, dir, class)
		verdicts := map[grade.Verdict]int{}
		for i, r := range results {
			verdicts[r.Verdict]++
			if (r.Verdict == grade.OK) != (i%10 >= 5) || r.Verdict == grade.NotGraded {
				b.Errorf("got %+v", r)
			}
			if previous != nil && !reflect.DeepEqual(r, previous[i]) {
				b.Errorf("got %+v\nafter %+v", r, previous[i])
			}
		}
		b.Log(verdicts)
		previous = results
	}
}
