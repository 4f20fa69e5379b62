package llvmir

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	intrinsicHeader = pattern.New(`^define (\w+) @_lcompilers_(?:optimization_)?(mod|modulo|aint|anint)_[fi]\d`)
	argumentLoad    = pattern.New(`= load (\w+), ptr %[ap],`)
	complexFunction = pattern.New(`(?m)^declare <2 x float> @_lfortran_(c\w+)\(ptr\)$`)
)

// LFortran computes these through a default integer or a default real, which is wrong for large values.
// T stands for the type, and a and p are the arguments' addresses.
const (
	loadBoth = "%x = load T, ptr %a; %y = load T, ptr %p; "

	realMod    = loadBoth + "%result = frem T %x, %y"
	realModulo = loadBoth + "%r = frem T %x, %y; %sum = fadd T %r, %y; %below = fcmp olt T %r, 0.0; %negative = fcmp olt T %y, 0.0; " +
		"%some = fcmp one T %r, 0.0; " + chooseModulo
	integerModulo = loadBoth + "%r = srem T %x, %y; %sum = add T %r, %y; %below = icmp slt T %r, 0; %negative = icmp slt T %y, 0; " +
		"%some = icmp ne T %r, 0; " + chooseModulo
	chooseModulo = "%unlike = xor i1 %below, %negative; %wraps = and i1 %unlike, %some; %result = select i1 %wraps, T %sum, T %r"
)

var intrinsicBodies = map[string]string{
	"real mod": realMod, "real modulo": realModulo, "integer modulo": integerModulo,
	"real aint":  "%x = load T, ptr %a; %result = call T @llvm.trunc.F(T %x)",
	"real anint": "%x = load T, ptr %a; %result = call T @llvm.round.F(T %x)",
}

// mendIntrinsic replaces the body of one of LFortran's own functions, if all its types are the same.
func mendIntrinsic(body []string) []string {
	found := intrinsicHeader().FindStringSubmatch(body[0])
	if found == nil || slices.ContainsFunc(body, func(line string) bool {
		load := argumentLoad().FindStringSubmatch(line)
		return load != nil && load[1] != found[1]
	}) {
		return body
	}
	class, suffix := "integer ", map[string]string{"float": "f32", "double": "f64"}[found[1]]
	if suffix != "" {
		class = "real "
	}
	code := intrinsicBodies[class+found[2]]
	if code == "" {
		return body
	}
	code = strings.NewReplacer("T", found[1], "F", suffix, "; ", "\n  ").Replace("  " + code + "; ret T %result")
	return slices.Concat(body[:1], strings.Split(code, "\n"), []string{"}"})
}

// mendComplexCalls calls the library's complex(4) functions as C defines them: they return through a pointer.
func mendComplexCalls(ir string) string {
	for _, found := range complexFunction().FindAllStringSubmatch(ir, -1) {
		ir = strings.ReplaceAll(ir, "call <2 x float> @_lfortran_"+found[1]+"(", "call <2 x float> @wrun."+found[1]+"(")
	}
	return complexFunction().ReplaceAllString(ir, `declare void @_lfortran_$1(ptr, ptr)
define internal <2 x float> @wrun.$1(ptr %x) {
  %result = alloca <2 x float>
  call void @_lfortran_$1(ptr %result, ptr %x)
  %value = load <2 x float>, ptr %result
  ret <2 x float> %value
}`)
}
