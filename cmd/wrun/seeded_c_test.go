package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestSeededCAgainstGCC compares programs that mix integers of every width, formats and pointer arithmetic.
func TestSeededCAgainstGCC(t *testing.T) {
	t.Parallel()
	for seed, level := range []string{"-O0", "-O1", "-O2", "-O3"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			source := filepath.Join(t.TempDir(), "seeded.c")
			program := cWriter{rand.New(rand.NewPCG(uint64(seed), 0))}.program()
			if err := os.WriteFile(source, []byte(program), 0o644); err != nil {
				t.Fatal(err)
			}
			// With -fwrapv, no overflow is undefined.
			compareWithGNU(t, source, level, "-fwrapv", "-w")
		})
	}
}

// Each type has a variable v0, v1, ..., an array a0, a1, ... and a pointer into that, p0, p1, ....
var cTypes = []string{
	"signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long", "long long",
	"size_t", "ptrdiff_t", "intptr_t", "int64_t", "uint32_t", "ssize_t", "off_t", "time_t", "intmax_t", "__int128",
}

const cArrayLength = 64

type cWriter struct{ *rand.Rand }

func (w cWriter) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w cWriter) kind() int { return w.IntN(len(cTypes)) }

func (w cWriter) constant() string {
	value := w.Uint64() >> w.IntN(64)
	return fmt.Sprintf(w.oneOf("%#x", "%#xL", "%#xUL", "(-%#xLL)"), value)
}

func (w cWriter) index() string { return fmt.Sprintf("(size_t)%s %% %d", w.value(1), cArrayLength) }

func (w cWriter) value(depth int) string {
	k := w.kind()
	if depth == 0 {
		return w.oneOf(w.constant(), fmt.Sprint("v", k), fmt.Sprint("v", k), fmt.Sprintf("(*p%d)", k),
			fmt.Sprintf("(p%d - a%[1]d)", k), fmt.Sprintf("((char *)p%d - (char *)a%[1]d)", k), fmt.Sprintf("sizeof a%d", k))
	}
	a, b := w.value(depth-1), w.value(depth-1)
	switch w.IntN(6) {
	case 0:
		return fmt.Sprintf("((%s)%s)", cTypes[k], a)
	case 1:
		return fmt.Sprintf("(%s %s (%s & 31))", a, w.oneOf("<<", ">>"), b)
	case 2:
		return fmt.Sprintf("(%s %s ((%s & 0x7fffffffffff) | 2))", a, w.oneOf("/", "%"), b)
	case 3:
		return fmt.Sprintf("a%d[(size_t)%s %% %d]", k, a, cArrayLength)
	}
	return fmt.Sprintf("(%s %s %s)", a, w.oneOf("+", "-", "*", "^", "&", "|", "<", ">="), b)
}

func (w cWriter) statement() string {
	k := w.kind()
	switch w.IntN(7) {
	case 0:
		return fmt.Sprintf("p%d = a%[1]d + %s;", k, w.index())
	case 1:
		return fmt.Sprintf("p%d[-(%s)(p%[1]d - a%[1]d) / 2] ^= %[3]s;", k, w.oneOf("int", "long", "short"), w.value(2))
	case 2:
		return fmt.Sprintf("for (%s i = 0, n = %s; i < n; i++) a%d[i] += a%d[n - i] * %s;",
			w.oneOf("int", "long", "size_t", "unsigned"), w.index(), k, w.kind(), w.value(0))
	case 3:
		// A directive may be narrower than its argument, as programs for x86-64 often have it.
		return fmt.Sprintf(`printf("%s %s %%d\n", (long)%s, (size_t)%s, (int)%s);`,
			w.oneOf("%ld", "%lld", "%zd", "%jd", "%d", "%hd", "%020lo"), w.oneOf("%zu", "%lu", "%#llx", "%u", "%hhx"), w.value(3), w.value(3), w.value(2))
	case 4:
		return fmt.Sprintf(`snprintf(text, sizeof text, "%%ld %%zx", (long)%s, (size_t)%s); sscanf(text, "%%ld %%zx", &v6, &v9);`, w.value(2), w.value(2))
	case 5:
		return fmt.Sprintf(`printf("%%.3f %%s\n", (double)%s, text);`, w.value(2))
	}
	return fmt.Sprintf("v%d = %s;", k, w.value(3))
}

func (w cWriter) program() string {
	var text strings.Builder
	text.WriteString("#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <sys/types.h>\nchar text[64];\n")
	for k, name := range cTypes {
		fmt.Fprintf(&text, "%s v%d = %s, a%[2]d[%[4]d] = {%[5]s, 7}, *p%[2]d = a%[2]d;\n", name, k, w.constant(), cArrayLength, w.constant())
	}
	const functions, statements = 20, 20
	for f := range functions {
		fmt.Fprintf(&text, "void f%d(void) {\n", f)
		for range statements {
			fmt.Fprintf(&text, "  %s\n", w.statement())
		}
		text.WriteString("}\n")
	}
	text.WriteString("int main(void) {\n  for (int round = 0; round < 5; round++) {\n")
	for f := range functions {
		fmt.Fprintf(&text, "    f%d();\n", f)
	}
	text.WriteString("  }\n}\n")
	return text.String()
}
