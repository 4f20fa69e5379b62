package main

import (
	"go/token"
	"strings"

	"wrun/abi"
)

// goImports lists the calls that the Go SDK imports: all but those out of scope or removed.
func goImports() []abi.Call {
	var calls []abi.Call
	for _, c := range abi.Calls() {
		if !c.Has(abi.Guest) && !strings.HasPrefix(c.Chapter, "Out of scope") && !strings.HasPrefix(c.Chapter, "Removed") {
			calls = append(calls, c)
		}
	}
	return calls
}

func goParamName(p abi.Param) string {
	name := camel(p.Name)
	name = strings.ToLower(name[:1]) + name[1:]
	if token.IsKeyword(name) || name == "string" || name == "error" {
		return name + "Arg"
	}
	return name
}

func goParamType(c abi.Call, p abi.Param) string {
	scalar := "int32"
	if p.Wide() {
		scalar = "int64"
	}
	switch {
	case p.Type == "buffer" && c.Form != abi.NotCollective:
		return "uintptr" // Go's runtime would refuse MPI_IN_PLACE as a pointer
	case p.Type == "buffer":
		return "unsafe.Pointer"
	case p.Type == "string":
		return "*byte"
	case p.Type == "Status":
		return "*Status"
	case p.Direction == abi.ByValue:
		return scalar
	}
	return "*" + scalar
}

// goSignature returns a call's parameters and result, and its arguments by name.
func goSignature(c abi.Call) (signature, arguments string) {
	var params, names []string
	for _, p := range c.Params {
		names = append(names, goParamName(p))
		params = append(params, goParamName(p)+" "+goParamType(c, p))
	}
	result := "int32"
	if c.Result == "double" {
		result = "float64"
	}
	return "(" + strings.Join(params, ", ") + ") " + result, strings.Join(names, ", ")
}

func goRawImports(t *text) {
	t.line("// %s\n\n//go:build wasip1\n\npackage raw\n\nimport \"unsafe\"", notice)
	for _, c := range goImports() {
		signature, _ := goSignature(c)
		t.line("\n//go:wasmimport %s MPI_%s\nfunc %s%s", abi.ImportModule32, c.Name, camel(c.Name), signature)
	}
}

func goRawNative(t *text) {
	t.line("// %s\n\n//go:build !wasip1\n\npackage raw\n\nimport \"unsafe\"\n", notice)
	t.line("const native = \"MPI needs wrun: run this program with `wrun -n N PACKAGE`\"")
	for _, c := range goImports() {
		signature, _ := goSignature(c)
		t.line("\nfunc %s%s { panic(native) }", camel(c.Name), signature)
	}
}

func goRawCommon(t *text) {
	t.line("// %s\n\npackage raw\n", notice)
	t.line("// The constants of the standard ABI.\nconst (")
	for _, c := range abi.Constants() {
		if !strings.HasPrefix(c.Name, "T_") {
			t.line("%s = %d", goName(c), c.Value)
		}
	}
	t.line(")")
	for _, c := range goImports() {
		if c.Form == abi.Blocking && !c.Large {
			signature, arguments := goSignature(c)
			t.line("\n// %s calls MPI_%s or its nonblocking form.", camel(c.Name), c.Name)
			t.line("func (f Form) %s%s {\nif f.Request == nil {\nreturn %s(%s)\n}", camel(c.Name), signature, camel(c.Name), arguments)
			t.line("return %s(%s, f.Request)\n}", camel("I"+c.Name), arguments)
		}
	}
}
