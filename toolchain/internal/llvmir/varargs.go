package llvmir

import (
	"fmt"
	"strings"

	"wrun/internal/pattern"
)

var (
	// The groups are the fixed parameters in the call's type, and all that follows the callee's opening parenthesis.
	variadicCall = pattern.New(`^  (?:\S+ = )?(?:tail )?(?:call|invoke) .*?\(((?:[^()]*, )?)\.\.\.\) [%@](?:"[^"]*"|[\w.$-]+)\((.*)$`)
	// The groups are the type of an argument that is smaller than a slot, and its value.
	narrowArgument = pattern.New(`^(i1|i8|i16|i32|float) (?:(?:noundef|signext|zeroext|inreg) )*(.*)$`)
	nextArgument   = pattern.New(`^(  %argp\.next\d* = getelementptr .*, i64 )(4|12)\b`)
)

// WidenVariadics gives each variadic argument a slot of 8 bytes, both where it is passed and where va_arg takes it.
//
// WebAssembly packs an int into 4 bytes. On x86-64 each has a register of its own, so programs get away with
// printf("%d %d", strlen(s), 5), and would read every later argument from the wrong place here.
// The IR must have its value names.
func WidenVariadics(ir string) string {
	widened := 0
	return editFunctions(ir, func(lines []string) []string {
		out := make([]string, 0, len(lines))
		for _, line := range lines {
			switch {
			case strings.HasPrefix(line, "  %argp.next"):
				out = append(out, stepWholeSlots(line))
			case strings.Contains(line, "...) "):
				out = append(out, widenCall(line, &widened)...)
			default:
				out = append(out, line)
			}
		}
		return out
	})
}

func stepWholeSlots(line string) string {
	found := nextArgument().FindStringSubmatch(line)
	if found == nil {
		return line
	}
	step := map[string]string{"4": "8", "12": "16"}[found[2]]
	return found[1] + step + line[len(found[0]):]
}

// widenCall returns the conversions that a call needs, and then the call. It counts them in widened.
func widenCall(line string, widened *int) []string {
	found := variadicCall().FindStringSubmatch(line)
	// Without a fixed parameter it calls a function that has no prototype, which takes its arguments as they are.
	if found == nil || found[1] == "" {
		return []string{line}
	}
	fixed, _ := splitArguments(strings.TrimSuffix(found[1], ", ") + ")")
	arguments, rest := splitArguments(found[2])
	if len(arguments) == len(fixed) {
		// An empty list would be a null pointer, and functions such as fcntl read an argument that they then ignore.
		arguments = append(arguments, "i64 0")
	}
	var out []string
	for i := len(fixed); i < len(arguments); i++ {
		narrow := narrowArgument().FindStringSubmatch(arguments[i])
		if narrow == nil {
			continue
		}
		*widened++
		kind, value := narrow[1], narrow[2]
		slot := fmt.Sprintf("%%slot.%d", *widened)
		if kind == "float" {
			out = append(out, fmt.Sprintf("  %s.bits = bitcast float %s to i32", slot, value))
			kind = "i32"
			value = slot + ".bits"
		}
		// Writing half of an x86-64 register clears the other half.
		out = append(out, fmt.Sprintf("  %s = zext %s %s to i64", slot, kind, value))
		arguments[i] = "i64 " + slot
	}
	return append(out, strings.TrimSuffix(line, found[2])+strings.Join(arguments, ", ")+rest)
}

// splitArguments reads a list up to its closing parenthesis. rest starts with that.
func splitArguments(text string) (arguments []string, rest string) {
	depth := 0
	start := 0
	quoted := false
	for i, c := range text {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case strings.ContainsRune("([{<", c):
			depth++
		case depth > 0 && strings.ContainsRune(")]}>", c):
			depth--
		case depth == 0 && (c == ',' || c == ')'):
			if argument := strings.TrimSpace(text[start:i]); argument != "" {
				arguments = append(arguments, argument)
			}
			if c == ')' {
				return arguments, text[i:]
			}
			start = i + 1
		}
	}
	return arguments, ""
}
