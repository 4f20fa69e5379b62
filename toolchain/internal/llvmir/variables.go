package llvmir

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

// The checker sees only addresses, so a build for it says where each local variable lies. It does so with calls of
// the functions in guest-sdk/c/runtime/check.c, which do nothing until wrun replaces them at load.
//
//   - A variable that must be in memory gets a guard zone on each side, and is announced whenever it comes into being.
//   - Any other may live in a register. It starts with a value that counts as unset, and each assignment is also
//     stored in its home: a place in the frame that only reports read.

const (
	// guardSize is rewrite.LocalGuard.
	guardSize = 32
	// unsetHome is debuginfo.UnsetHome.
	unsetHome = 0x7ff4_5e7b_ad5e_7bad
)

const markers = `
declare void @wrun_check_local(ptr, i64) nounwind willreturn
declare i64 @wrun_check_unset(ptr) nounwind willreturn memory(none)
declare void @wrun_check_home_i32(ptr nocapture, i32) nounwind willreturn memory(argmem: write, inaccessiblemem: readwrite)
declare void @wrun_check_home_i64(ptr nocapture, i64) nounwind willreturn memory(argmem: write, inaccessiblemem: readwrite)
declare void @wrun_check_home_float(ptr nocapture, float) nounwind willreturn memory(argmem: write, inaccessiblemem: readwrite)
declare void @wrun_check_home_double(ptr nocapture, double) nounwind willreturn memory(argmem: write, inaccessiblemem: readwrite)
`

var (
	allocation   = pattern.New(`^  (` + valueName + `) = alloca (.*)`)
	declaration  = pattern.New(`^\s+#dbg_(declare|value)\((ptr|i64) (` + valueName + `), (!\d+), !DIExpression\((.*)\), (!\d+)\)`)
	scalarLoad   = pattern.New(`^  ` + valueName + ` = load (\w+), ptr (` + valueName + `),`)
	scalarStore  = pattern.New(`^  store (\w+) (.*), ptr (` + valueName + `),`)
	lifetimeMark = pattern.New(`^  call void @llvm\.lifetime\.(start|end)\..*ptr (` + valueName + `)\)`)
	// These would only slow loops down: nobody reads them, and they hold no array.
	helperObject = pattern.New(`^%"?(?:class|struct)\.(?:anon|std::.*iter)`)
	localInfo    = pattern.New(`(?m)^(!\d+) = !DILocalVariable\(name: "([^"]*)", (arg: \d+, )?scope: !\d+, file: (!\d+), line: (\d+)`)
	fileInfo     = pattern.New(`(?m)^(!\d+) = !DIFile\(filename: "([^"]*)"`)
)

// local is a variable of the source that has an alloca.
type local struct {
	kind, count string // count is "" for one
	align       int
	info        string // its DILocalVariable, or "" if it is a temporary
	inMemory    bool
	hasLifetime bool
	size        string // in bytes, once it has its guard zones
	home        string
}

func (v *local) isGuarded() bool {
	return v != nil && v.info != "" && v.inMemory && v.align <= guardSize && !helperObject.MatchString(v.kind)
}

func (v *local) isInRegister() bool { return v != nil && v.info != "" && !v.inMemory }

// describer edits the functions of one file.
type describer struct {
	origins    map[string]string // by DILocalVariable, but for parameters: "ring.c:12 sum"
	mustInline map[string]bool   // attribute groups
	globals    strings.Builder   // that it adds
	values     int               // that it has named

	locals map[string]*local
	homes  []string // for the start of the entry block
	out    []string
}

// DescribeLocals edits IR that has full debug information, as above.
func DescribeLocals(ir string) string {
	d := &describer{origins: map[string]string{}, mustInline: map[string]bool{}}
	for _, found := range alwaysInlined().FindAllStringSubmatch(ir, -1) {
		d.mustInline[" "+found[1]] = true
	}
	files := map[string]string{}
	for _, found := range fileInfo().FindAllStringSubmatch(ir, -1) {
		files[found[1]] = path.Base(found[2])
	}
	for _, found := range localInfo().FindAllStringSubmatch(ir, -1) {
		if isParameter := found[3] != ""; !isParameter {
			d.origins[found[1]] = files[found[4]] + ":" + found[5] + " " + found[2]
		}
	}
	ir = editFunctions(ir, d.editFunction)
	return ir + markers + d.globals.String()
}

func (d *describer) editFunction(lines []string) []string {
	if stdFunction.MatchString(lines[0]) {
		return lines
	}
	d.locals = surveyLocals(lines)
	d.homes = nil
	d.out = nil
	inHandler := handlerLines(lines)
	for i, line := range lines {
		d.edit(line, lines[i+1:], inHandler[i])
	}
	for _, v := range d.locals {
		if v.isGuarded() { // its frame must end when it returns
			d.out[0] = d.withoutInlining(lines[0])
		}
	}
	body := 1
	if labelLine.MatchString(lines[1]) {
		body++
	}
	return slices.Insert(d.out, body, d.homes...)
}

var (
	attributeGroup = pattern.New(`^\)((?: \w*unnamed_addr)?)( #\d+)?`)
	alwaysInlined  = pattern.New(`(?m)^attributes (#\d+) = \{.* alwaysinline `)
)

// withoutInlining edits the head of a function, unless the source demands that it be inlined.
func (d *describer) withoutInlining(line string) string {
	head := parseSignature(line)
	if head == nil {
		return line
	}
	if found := attributeGroup().FindStringSubmatch(head.after); found != nil && !d.mustInline[found[2]] {
		head.after = found[0] + " noinline" + head.after[len(found[0]):]
	}
	return head.String()
}

// surveyLocals finds a function's allocas, and how each is used.
func surveyLocals(lines []string) map[string]*local {
	locals := map[string]*local{}
	for _, line := range lines {
		uses := line
		if found := allocation().FindStringSubmatch(line); found != nil {
			locals[found[1]] = parseAllocation(found[2])
			continue
		} else if found := declaration().FindStringSubmatch(line); found != nil {
			if v := locals[found[3]]; v != nil && found[1] == "declare" && found[5] == "" {
				v.info = found[4]
			}
			continue
		} else if found := lifetimeMark().FindStringSubmatch(line); found != nil && locals[found[2]] != nil {
			locals[found[2]].hasLifetime = true
			continue
		} else if found := scalarLoad().FindStringSubmatch(line); found != nil && locals[found[2]].is(found[1]) {
			continue
		} else if found := scalarStore().FindStringSubmatch(line); found != nil && locals[found[3]].is(found[1]) {
			uses = found[2]
		}
		for _, value := range localValue().FindAllString(uses, -1) {
			if v := locals[value]; v != nil {
				v.inMemory = true
			}
		}
	}
	return locals
}

func (v *local) is(kind string) bool { return v != nil && v.kind == kind }

func parseAllocation(operands string) *local {
	parts := splitOperands(operands)
	v := &local{kind: parts[0], align: 1}
	for _, part := range parts[1:] {
		if align, ok := strings.CutPrefix(part, "align "); ok {
			v.align, _ = strconv.Atoi(align)
		} else if strings.HasPrefix(part, "i") && !strings.HasSuffix(part, " 1") {
			v.count = part
		}
	}
	v.inMemory = v.count != "" || toHome[v.kind] == nil
	return v
}

func (d *describer) emit(format string, args ...any) {
	d.out = append(d.out, "  "+fmt.Sprintf(format, args...))
}

// compute emits an instruction, and returns the name of its value.
func (d *describer) compute(format string, args ...any) string {
	name := d.newName("%")
	d.emit("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (d *describer) newName(sigil string) string {
	d.values++
	return fmt.Sprintf("%swrun.%d", sigil, d.values)
}

// edit passes one line on. In an exception handler it adds no call: LLVM would take one for unreachable.
func (d *describer) edit(line string, rest []string, inHandler bool) {
	if found := allocation().FindStringSubmatch(line); found != nil && d.locals[found[1]].isGuarded() && !inHandler {
		d.allocateGuarded(found[1])
	} else if found := lifetimeMark().FindStringSubmatch(line); found != nil && d.locals[found[2]].isGuarded() {
		if found[1] == "start" && !inHandler {
			d.announce(found[2])
		}
	} else if found := declaration().FindStringSubmatch(line); found != nil && !inHandler {
		d.declare(found, rest)
	} else {
		d.out = append(d.out, line)
		if found := scalarStore().FindStringSubmatch(line); found != nil && d.locals[found[3]].isInRegister() && !inHandler {
			d.storeHome(d.homeOf(d.locals[found[3]]), found[1], found[2])
		}
	}
}

func sizeOf(kind string) string {
	return fmt.Sprintf("ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i64)", kind)
}

func (d *describer) allocateGuarded(name string) {
	v := d.locals[name]
	v.size = sizeOf(v.kind)
	var room string
	if v.count == "" {
		room = d.compute("alloca <{ [%d x i8], %s, [%[1]d x i8] }>, align %[3]d", guardSize, v.kind, v.align)
	} else {
		width, count, _ := strings.Cut(v.count, " ")
		if width != "i64" {
			count = d.compute("zext %s to i64", v.count)
		}
		v.size = d.compute("mul i64 %s, %s", count, v.size)
		room = d.compute("alloca i8, i64 %s, align %d", d.compute("add i64 %s, %d", v.size, 2*guardSize), v.align)
	}
	d.emit("%s = getelementptr inbounds i8, ptr %s, i64 %d", name, room, guardSize)
	if !v.hasLifetime {
		d.announce(name)
	}
}

func (d *describer) announce(name string) {
	d.emit("call void @wrun_check_local(ptr %s, i64 %s)", name, d.locals[name].size)
}

// declare tells the debug information where a report can find a variable.
func (d *describer) declare(found, rest []string) {
	kind, name, info, expression, location := found[2], found[3], found[4], found[5], found[6]
	v := d.locals[name]
	var home string
	switch {
	case found[1] == "value": // the extent of a Fortran array
		home = d.newHome()
		d.storeHome(home, kind, name)
	case v == nil || v.count != "": // only its address says where it is
		home = d.newHome()
		// Until then it is nowhere, and not where an earlier frame's bytes happen to point.
		d.homes = append(d.homes, "  call void @wrun_check_home_i64(ptr "+home+", i64 0)")
		d.storeHome(home, kind, name)
		expression = strings.TrimSuffix("DW_OP_deref, "+expression, ", ")
	case v.isInRegister():
		home = d.homeOf(v)
		if origin := d.origins[info]; origin != "" && !isAssignedFirst(name, rest) {
			d.startUnset(name, origin)
		}
	default:
		home = name
	}
	d.emit("  #dbg_declare(ptr %s, %s, !DIExpression(%s), %s)", home, info, expression, location)
}

// isAssignedFirst reports whether a block goes on to store in a variable before it does anything else with it.
func isAssignedFirst(name string, rest []string) bool {
	for _, line := range rest {
		if found := scalarStore().FindStringSubmatch(line); found != nil && found[3] == name {
			return true
		}
		if line == "" || strings.Contains(line, name+",") && !lifetimeMark.MatchString(line) {
			break
		}
	}
	return false
}

// toHome gives, for each type that can be in a register, the casts to the type that its home is stored as.
var toHome = map[string][]string{
	"i8": {"zext", "i32"}, "i16": {"zext", "i32"}, "ptr": {"ptrtoint", "i64"},
	"i32": {}, "i64": {}, "float": {}, "double": {},
}

// fromUnset gives the casts from an i64 to each of them, as pairs of an instruction and a type.
var fromUnset = map[string][]string{
	"i8": {"trunc", "i8"}, "i16": {"trunc", "i16"}, "i32": {"trunc", "i32"}, "ptr": {"inttoptr", "ptr"},
	"float": {"trunc", "i32", "bitcast", "float"}, "double": {"bitcast", "double"},
}

func (d *describer) cast(kind, value string, casts []string) (string, string) {
	for step := range slices.Chunk(casts, 2) {
		value = d.compute("%s %s %s to %s", step[0], kind, value, step[1])
		kind = step[1]
	}
	return kind, value
}

func (d *describer) startUnset(name, origin string) {
	v := d.locals[name]
	text := d.newName("@")
	length := len(origin) - 2*strings.Count(origin, `\`) + 1 // an escape is three characters
	fmt.Fprintf(&d.globals, "%s = private constant [%d x i8] c\"%s\\00\"\n", text, length, origin)
	kind, value := d.cast("i64", d.compute("call i64 @wrun_check_unset(ptr %s)", text), fromUnset[v.kind])
	d.emit("store %s %s, ptr %s", kind, value, name)
	d.storeHome(v.home, "i64", fmt.Sprint(unsetHome))
}

func (d *describer) newHome() string {
	home := d.newName("%")
	// The optimiser would replace the place of anything but an array by a list of places.
	d.homes = append(d.homes, "  "+home+" = alloca [1 x i64], align 8")
	return home
}

func (d *describer) homeOf(v *local) string {
	if v.home == "" {
		v.home = d.newHome()
	}
	return v.home
}

func (d *describer) storeHome(home, kind, value string) {
	kind, value = d.cast(kind, value, toHome[kind])
	d.emit("call void @wrun_check_home_%s(ptr %s, %[1]s %[3]s)", kind, home, value)
}
