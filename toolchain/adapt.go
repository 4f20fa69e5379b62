package toolchain

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

// A native linker ignores the types of functions, and old programs count on it:
// they call srand or time with no declaration. wasm-ld instead warns, and links
// such a call to a trap. This file sends the call through an adapter that does
// what the native calling convention would.

// A signature is a function's WebAssembly type as one file has it.
type signature struct {
	file   string
	params []string
	result string
}

func (s signature) String() string {
	return fmt.Sprintf("(%s) -> %s in %s", strings.Join(s.params, ", "), s.result, filepath.Base(s.file))
}

type mismatch struct {
	function string
	uses     [2]signature
}

const signatureLine = `>>> defined as \((.*)\) -> (\w+) in (.*)\n`

var mismatchWarning = pattern.New(`function signature mismatch: (.*)\n` + signatureLine + signatureLine)

func parseMismatches(linkerOutput string) []mismatch {
	var all []mismatch
	for _, found := range mismatchWarning().FindAllStringSubmatch(linkerOutput, -1) {
		m := mismatch{function: found[1]}
		for i := range m.uses {
			fields := found[2+3*i:]
			m.uses[i] = signature{params: strings.Fields(strings.ReplaceAll(fields[0], ",", "")), result: fields[1], file: fields[2]}
		}
		all = append(all, m)
	}
	return all
}

// adapt returns the linker's inputs with the calling object replaced by a copy
// that calls an adapter, and the adapter added.
func (d *driver) adapt(ctx context.Context, m mismatch, inputs []string, scratch string) ([]string, error) {
	for i, caller := range m.uses {
		at := slices.IndexFunc(inputs, func(name string) bool { return name == caller.file || name == adaptedName(scratch, caller.file) })
		if at < 0 {
			continue
		}
		object, err := os.ReadFile(d.path(inputs[at]))
		if err != nil {
			return nil, err
		}
		adapter := adapterName(m.function, len(inputs))
		source, possible := adapterSource(adapter, m.function, caller, m.uses[1-i])
		if !possible || !bytes.Contains(object, importEntry(m.function)) {
			continue
		}
		inputs[at] = adaptedName(scratch, caller.file)
		if err := os.WriteFile(inputs[at], bytes.Replace(object, importEntry(m.function), importEntry(adapter), 1), 0o644); err != nil {
			return nil, err
		}
		u := unit{inv: &invocation{}, scratch: filepath.Join(scratch, "adapter-"+strconv.Itoa(len(inputs)))}
		u.output = u.scratch + ".o"
		return append(inputs, u.output), d.assemble(ctx, u, source, nil)
	}
	return nil, fmt.Errorf("%s is %v but %v: declare it before calling it, with the types of its definition", m.function, m.uses[0], m.uses[1])
}

func adaptedName(scratch, object string) string {
	if filepath.Dir(object) == scratch {
		return object
	}
	return filepath.Join(scratch, "adapted-"+strings.ReplaceAll(object, string(filepath.Separator), "-"))
}

// adapterName has the function's length, so that nothing in the object moves,
// and starts with a character that no language allows.
func adapterName(function string, serial int) string {
	marks := "!#%&*+-/:;<=>?^|~"
	name := []byte(function)
	for i := 0; i < len(name) && (i == 0 || serial > 0); i++ {
		name[i] = marks[serial%len(marks)]
		serial /= len(marks)
	}
	return string(name)
}

// importEntry is how an object's import section names an undefined function.
func importEntry(function string) []byte {
	entry := binary.AppendUvarint([]byte("\x03env"), uint64(len(function)))
	return append(append(entry, function...), 0)
}

var irTypes = map[string]string{"i32": "i32", "i64": "i64", "f32": "float", "f64": "double", "void": "void"}

// adapterSource writes IR that drops extra arguments, passes zero for missing
// ones and resizes integers. Mixing integers with floats gives garbage natively
// too, so that is not possible.
func adapterSource(adapter, function string, caller, callee signature) (source string, possible bool) {
	var body strings.Builder
	possible = true
	convert := func(value, from, to string) string {
		if from == to {
			return irTypes[to] + " " + value
		}
		instruction := map[string]string{"i32 i64": "sext", "i64 i32": "trunc"}[from+" "+to]
		possible = possible && instruction != ""
		fmt.Fprintf(&body, "  %s.resized = %s %s %s to %s\n", value, instruction, from, value, to)
		return to + " " + value + ".resized"
	}
	var params, arguments, declared []string
	for i, typ := range caller.params {
		params = append(params, fmt.Sprintf("%s %%a%d", irTypes[typ], i))
	}
	for i, typ := range callee.params {
		declared = append(declared, irTypes[typ])
		if i < len(caller.params) {
			arguments = append(arguments, convert(fmt.Sprintf("%%a%d", i), caller.params[i], typ))
		} else {
			arguments = append(arguments, irTypes[typ]+" zeroinitializer")
		}
	}
	if callee.result != "void" {
		body.WriteString("  %result =")
	}
	fmt.Fprintf(&body, "  call %s @%q(%s)\n", irTypes[callee.result], function, strings.Join(arguments, ", "))
	returned := "void"
	switch {
	case caller.result == "void":
	case callee.result == "void":
		returned = irTypes[caller.result] + " zeroinitializer"
	default:
		returned = convert("%result", callee.result, caller.result)
	}
	return fmt.Sprintf("declare %s @%q(%s)\ndefine %s @%q(%s) {\n%s  ret %s\n}\n",
		irTypes[callee.result], function, strings.Join(declared, ", "),
		irTypes[caller.result], adapter, strings.Join(params, ", "), &body, returned), possible
}
