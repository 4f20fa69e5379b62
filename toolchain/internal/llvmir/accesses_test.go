package llvmir

import (
	"strings"
	"testing"
)

func TestKeepAccesses(t *testing.T) {
	// The lines that start with a star are to become volatile.
	const marked = `define void @f(ptr %p) {
  %i = alloca i32, align 4
  %pair = alloca { ptr, i32 }, align 4
  %given = alloca [2 x i32], align 4
  %stored = alloca i32, align 4
  call void @llvm.lifetime.start.p0(i64 4, ptr %i)
  store i32 0, ptr %i, align 4
  %field = getelementptr inbounds { ptr, i32 }, ptr %pair, i32 0, i32 1
  %0 = load i32, ptr %field, align 4
  store ptr %stored, ptr %pair, align 4
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %i, ptr align 4 @__const.f.i, i32 4, i1 false)
* store i32 1, ptr %stored, align 4
* store i32 1, ptr %given, align 4
  %second = getelementptr inbounds [2 x i32], ptr %given, i32 0, i32 1
  call void @MPI_Send(ptr %second)
* %1 = load double, ptr %p, align 8
* %2 = load i32, ptr @global, align 4
* call void @llvm.memcpy.p0.p0.i32(ptr align 4 %i, ptr align 4 %p, i32 4, i1 false)
  %3 = load ptr, ptr %p, align 4
}`
	for i, line := range strings.Split(KeepAccesses(strings.ReplaceAll(marked, "*", " ")), "\n") {
		if want := strings.Split(marked, "\n")[i][0] == '*'; want != (strings.Contains(line, " volatile ") || strings.Contains(line, "i1 true")) {
			t.Errorf("volatile should be %v: %s", want, line)
		}
	}
}
