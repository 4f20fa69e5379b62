package main

import (
	"strings"

	"wrun/abi"
)

// goName is a constant's name in package abi. Datatypes and operations get a prefix,
// since words such as MPI_COUNT and MPI_MAX would otherwise say too little.
func goName(c abi.Constant) string {
	switch {
	case strings.HasSuffix(c.Name, "_NULL"):
	case c.Type == "Datatype":
		return "Type" + camel(c.Name)
	case c.Type == "Op" && c.Name != "NO_OP":
		return "Op" + camel(c.Name)
	}
	return camel(c.Name)
}

func goConstants(t *text) {
	t.line("// %s\n\npackage abi\n", notice)
	t.line("// The constants of the standard ABI.\nconst (")
	for _, c := range abi.Constants() {
		if !strings.HasPrefix(c.Name, "T_") {
			t.line("%s = %d // MPI_%s", goName(c), c.Value, c.Name)
		}
	}
	t.line(")\n")
	t.line("// ErrorClassName returns the standard's name for a predefined error class, or an empty string.")
	t.line("func ErrorClassName(class int) string {\nswitch class {")
	for _, c := range abi.Constants() {
		if c.Name == "SUCCESS" || strings.HasPrefix(c.Name, "ERR_") && c.Name != "ERR_LASTCODE" {
			t.line("case %s:\nreturn \"MPI_%s\"", goName(c), c.Name)
		}
	}
	t.line("}\nreturn \"\"\n}")
}
