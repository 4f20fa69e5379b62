package main

import (
	"strings"

	"wrun/abi"
)

func coverage(t *text) {
	large := map[string]bool{}
	for _, c := range abi.Calls() {
		large[c.Name] = c.Large
	}
	var tables text
	var chapter string
	var standard, inScope, working int
	for _, c := range abi.Calls() {
		if c.Large {
			continue
		}
		if c.Chapter != chapter {
			chapter = c.Chapter
			tables.line("\n## %s\n\n| Call | State | Large-count form |\n|---|---|---|", chapter)
		}
		state, form := "fails by name", ""
		if implemented(c) {
			state = "works"
		}
		if large[c.Name+"_c"] {
			form = "`MPI_" + c.Name + "_c`"
		}
		tables.line("| `MPI_%s` | %s | %s |", c.Name, state, form)
		if strings.HasPrefix(chapter, "Removed") {
			continue
		}
		standard++
		if !strings.HasPrefix(chapter, "Out of scope") {
			inScope++
			if implemented(c) {
				working++
			}
		}
	}
	t.line("<!-- %s -->\n# MPI coverage\n", notice)
	t.line("The standard ABI has %d plain functions, %d of them in scope, and %d of those work.", standard, inScope, working)
	t.line("A call works if a test program makes it and checks the result: on one node and on several, and under `--check`, `--trace` and `--seed`.")
	t.line("A large-count form and a `PMPI_` name share the state of their call. A call that fails by name links,")
	t.line("and raises `MPI_ERR_UNSUPPORTED_OPERATION` with its name. The highest thread level is `MPI_THREAD_FUNNELED`.")
	t.Write(tables.Bytes())
}
