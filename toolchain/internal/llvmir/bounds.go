package llvmir

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// LowerBound starts the names of the variables that are assigned the lower bounds of
// an assumed-shape dummy. The dimension, from zero, and the dummy's name follow.
const LowerBound = "wrun_lower_"

var boundStore = pattern.New(`^  store i32 (\S+), ptr %` + LowerBound + `(\d+)_(\w+),`)

// rebaseDummies gives each assumed-shape dummy a descriptor of its own, with its own lower
// bounds. Constant ones are set first of all, since declarations may depend on them.
func rebaseDummies(body []string) []string {
	var entry, rest, copied []string
	for _, line := range body {
		rest = append(rest, line)
		found := boundStore().FindStringSubmatch(line)
		// LFortran passes some arrays as an address and extents, and gets those right.
		if found == nil || strings.Contains(body[0], "%__1"+found[3]+",") || strings.Contains(body[0], "%__1"+found[3]+")") {
			continue
		}
		value, dimension, name := found[1], found[2], found[3]
		if !slices.Contains(copied, name) {
			parameter := regexp.MustCompile(`%` + name + `([,)])`)
			copied, rest[0] = append(copied, name), parameter.ReplaceAllString(rest[0], "%"+name+".given$1")
			entry = append(entry,
				fmt.Sprintf("  %%%s.own = alloca [%d x i32], align 4", name, descriptorWords),
				fmt.Sprintf("  %%%s = call ptr @wrun_f_own_descriptor(ptr %%%[1]s.given, ptr %%%[1]s.own, i32 %d)", name, dummyRank(body, name)))
		}
		set := fmt.Sprintf("  call void @wrun_f_set_lower(ptr %%%s, i32 %s, i32 %s)", name, dimension, value)
		if strings.HasPrefix(value, "%") {
			rest = append(rest, set)
		} else {
			entry = append(entry, set)
		}
	}
	return slices.Insert(rest, entryIndex(rest), entry...)
}

// descriptorWords is room for a descriptor and 15 dimensions.
const descriptorWords = 5 + 3*15

func dummyRank(body []string, name string) int {
	rank := 0
	for _, line := range body {
		if found := boundStore().FindStringSubmatch(line); found != nil && found[3] == name {
			rank++
		}
	}
	return rank
}
