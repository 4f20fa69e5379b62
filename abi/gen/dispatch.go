package main

import (
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
)

func method(c abi.Call) string { return "mpi" + camel(c.Base) }

func implemented(c abi.Call) bool { return !c.Has(abi.Unsupported) }

// owners are the objects that carry an error handler. A call looks its first one up before all else,
// so that this handler hears of the call's other bad arguments.
var owners = []string{"Comm", "Win", "File", "Session"}

func dispatch(t *text) {
	t.line("// %s\n\npackage binding\n\nvar calls = [...]entry{", notice)
	for _, c := range abi.Calls() {
		if c.Has(abi.Guest) {
			continue
		}
		params, result := c.Signature()
		run := "(*Rank).unsupported"
		if implemented(c) {
			run = "func(r *Rank, s []uint64) {\n" + decodeAndCall(c) + "\n}"
		}
		t.line("{%q, %q, %q, %t, %t, %s},", "MPI_"+c.Name, params, result, c.Large, c.Has(abi.Local), run)
	}
	t.line("}")
}

func decodeAndCall(c abi.Call) string {
	var lookup string
	var args []string
	for i, p := range c.Params {
		slot := fmt.Sprintf("s[%d]", i)
		if lookup == "" && p.Direction == abi.ByValue && !p.Nullable && slices.Contains(owners, p.Type) {
			lookup = fmt.Sprintf("owner := r.%s(r.handle(%s))\n", strings.ToLower(p.Type), slot)
			args = append(args, "owner")
		} else if p.Type == "Errhandler" && c.Has(abi.Parentless) {
			lookup = fmt.Sprintf("owner := r.futureHandler(r.handle(%s))\n", slot)
			args = append(args, "owner")
		} else {
			args = append(args, decode(p, slot))
		}
	}
	invoke := func(args []string) string { return fmt.Sprintf("r.%s(%s)", method(c), strings.Join(args, ", ")) }
	last := len(args) - 1
	switch {
	case c.Form == abi.Blocking:
		return lookup + fmt.Sprintf("r.runCollective(owner, %s)", invoke(args))
	case c.Form == abi.Nonblocking:
		return lookup + fmt.Sprintf("r.startCollective(owner, %s, %s)", invoke(args[:last]), args[last])
	case c.Form == abi.Persistent:
		return lookup + fmt.Sprintf("r.initCollective(owner, %s, %s, %s)", invoke(args[:last-1]), args[last-1], args[last])
	case c.Result == "double":
		return fmt.Sprintf("s[0] = float(%s)", invoke(args))
	}
	return lookup + invoke(args)
}

// decode is the Go expression that turns a wasm value into a method's argument.
func decode(p abi.Param, slot string) string {
	width := "4"
	if p.Wide() {
		width = "8"
	} else if p.PointerSized() {
		width = "r.pointerSize"
	}
	switch {
	case p.Type == "Status" && !p.Array && p.Direction == abi.Out:
		return fmt.Sprintf("r.optionalStatus(r.ptr(%s))", slot)
	case p.Type == "Status" && !p.Array:
		return fmt.Sprintf("r.status(r.ptr(%s))", slot)
	case p.Type == "string" && p.Direction == abi.In:
		return fmt.Sprintf("r.cString(r.ptr(%s), %q)", slot, p.Name)
	case slices.Contains([]string{"buffer", "string", "argv", "argvs", "Status"}, p.Type), strings.Contains(p.Type, "_function"),
		p.Type == "pointer" && p.Direction == abi.ByValue, p.Nullable && p.Direction != abi.ByValue:
		return fmt.Sprintf("r.ptr(%s)", slot)
	case p.Array:
		return fmt.Sprintf("array{r.ptr(%s), %s, %q}", slot, width, p.Name)
	case p.Direction != abi.ByValue:
		return fmt.Sprintf("r.out(r.ptr(%s), %s, %q)", slot, width, p.Name)
	case p.Wide():
		return fmt.Sprintf("int(%s)", slot)
	case p.Type == "Aint":
		return fmt.Sprintf("r.aint(%s)", slot)
	case p.Type == "int":
		return fmt.Sprintf("int(int32(%s))", slot)
	case p.Type == "bool":
		return fmt.Sprintf("int32(%s) != 0", slot)
	}
	return fmt.Sprintf("r.handle(%s)", slot)
}
