package buildfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func read(name, text string) (described string) {
	files := map[string][]byte{"lab/" + name: []byte(text), "lab/sub/CMakeLists.txt": []byte("add_library(more ${CMAKE_SOURCE_DIR}/src/d.c)")}
	for _, source := range strings.Fields("a.c b.c old.c x.cpp Y.C m.f90 src/c.c src/d.c") {
		files["lab/"+source] = []byte("\n")
	}
	for _, t := range Read("lab/"+name, files) {
		described += fmt.Sprint(t.Sources, t.Flags, t.Includes, t.AsCXX, ";")
	}
	return strings.ReplaceAll(described, "lab/", "")
}

var makefiles = map[string]string{
	"CFLAGS=-O2 -DROOT=0 -I inc\np: a.c src/c.c\n\tmpicc $(CFLAGS) $^ -o p":                                             "[a.c src/c.c] [-DROOT=0] [inc] [];",
	"all: p q\np: a.c\n\t@mpicc -o p a.c\nq: old.c\n\tcc -oq OLD.c\nclean:\n\trm a.c":                                   "[a.c] [] [] [];[old.c] [] [] [];",
	"CC = mpicc\nCFLAGS := -std=c99\nCFLAGS += '-DN=\"a b\"'\nO = a.o \\\n b.o # c.o\np: $(O)\n\t${CC} -o $@ $(O) -lm":  `[a.c b.c] [-std=c99 -DN="a b"] [] [];`,
	"S = $(wildcard src/*.c)\nO = $(S:src/%.c=obj/%.o)\np: $(O) | obj\n\tcc $^\nobj/%.o: src/%.c\n\tcc -DX -c $< -o $@": "[src/c.c src/d.c] [-DX] [] [];",
	"S = $(filter-out old.c,$(wildcard *.c))\np: $(patsubst %.c,%.o,$(S))\n\tcc *.o\n.c.o:\n\tcc -UY -c $*.c":           "[a.c b.c] [-UY] [] [];",
	"p:\n    mpic++ -std=c++20 a.c Y.C":                                            "[a.c Y.C] [-std=c++20] [] [a.c Y.C];",
	"CXXFLAGS = -std=gnu++17\nall: x":                                              "[x.cpp] [-std=gnu++17] [] [x.cpp];",
	"M ?= 1\nifeq ($(M),1)\nF = -DA\nelse\nF = -DB\nendif\np: ; mpif90 $(F) m.f90": "[m.f90] [-DA] [] [];",
	"p: a.o libu.a\n\tcc a.o -L. -lu\nlibu.a: b.o\n\tar rcs $@ $^":                 "[a.c b.c] [] [] [];",
	// Nothing is run, and nothing but the meaning of the source is taken.
	"p:\n\tcc $(shell echo b.c) `echo -DX` -fplugin=a.so -include /etc/passwd @more -I/etc -I../.. -Xclang -load -std=evil a.c": "[a.c] [] [] [];",
	"A = $(A) $(A)\np:\n\tcc $(A) a.c": "",
}

func TestMakefiles(t *testing.T) {
	for text, want := range makefiles {
		if got := read("Makefile", text); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

var projects = map[string]string{
	"project(p C)\nset(S a.c) # old.c\nlist(APPEND S \"b.c\")\nADD_EXECUTABLE(${PROJECT_NAME} ${S} a.h)\n" +
		"target_compile_definitions(p PRIVATE ROOT=0)\ntarget_include_directories(p PUBLIC ${PROJECT_SOURCE_DIR}/inc)": "[a.c b.c] [-DROOT=0] [inc] [];",
	"set(CMAKE_CXX_STANDARD 20)\nadd_definitions(-DA)\nadd_executable(p x.cpp)\nadd_executable(q Y.C)": "[x.cpp] [-DA -std=gnu++20] [] [];[Y.C] [-DA -std=gnu++20] [] [Y.C];",
	"file(GLOB S CONFIGURE_DEPENDS src/c*.c)\nadd_subdirectory(sub)\nadd_executable(p ${S})\ntarget_link_libraries(p more MPI::MPI_C)\n" +
		"target_compile_features(p PRIVATE c_std_11)": "[src/c.c src/d.c] [-std=gnu11] [] [];",
	"add_subdirectory(.)\nadd_subdirectory(.)": "",
}

func TestCMakeLists(t *testing.T) {
	for text, want := range projects {
		if got := read("CMakeLists.txt", text); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestDamagedFilesNameOnlyTheirOwnSources(t *testing.T) {
	var texts []string
	for text := range makefiles {
		texts = append(texts, text)
	}
	for text := range projects {
		texts = append(texts, text)
	}
	slices.Sort(texts)
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, whole := range rapid.SliceOfN(rapid.SampledFrom(texts), 1, 4).Draw(t, "texts") {
			from := rapid.IntRange(0, len(whole)).Draw(t, "from")
			text += whole[from:rapid.IntRange(from, len(whole)).Draw(t, "to")]
		}
		if got := read("Makefile", text) + read("CMakeLists.txt", text); strings.Contains(got, "..") || strings.Contains(got, " /") {
			t.Fatal(got)
		}
	})
}
