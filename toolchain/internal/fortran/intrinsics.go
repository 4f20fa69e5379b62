package fortran

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	reshapeToSection = regexp.MustCompile(`(?i)^((?:\d+\s+)?(?:if\s*\(.*\)\s*)?)(\w[\w%]*\s*\([^=]*:[^=]*\))\s*=\s*(reshape\s*\(.*\))$`)
	// Character constants are matched so that they can be passed over.
	dotProduct   = regexp.MustCompile(`(?i)'[^']*'|"[^"]*"|\bdot_product\s*\(`)
	internalRead = regexp.MustCompile(`(?i)\bread\s*\(\s*(?:unit\s*=\s*)?(\w+)\s*,\s*(?:fmt\s*=\s*)?\*[^()]*\)(.*)$`)
)

// mendArrayIntrinsics respells two intrinsics that LFortran gets wrong on sections:
// it assigns a reshape as if the target had no gaps, and its dot_product reads the
// wrong memory.
func (s *Source) mendArrayIntrinsics(dotProductIsSum bool) {
	for i := range s.statements {
		st := &s.statements[i]
		st.text = reshapeToSection.ReplaceAllString(st.text, "$1$2 = merge($3, $2, .true.)")
		if dotProductIsSum {
			st.text = dotProductsAsSums(st.text)
		}
	}
}

func dotProductsAsSums(text string) string {
	for _, at := range slices.Backward(dotProduct.FindAllStringIndex(text, -1)) {
		if text[at[1]-1] != '(' {
			continue
		}
		vectors, length := splitList(text[at[1]:])
		if len(vectors) == 2 && !keyword.MatchString(vectors[1]) {
			text = fmt.Sprintf("%ssum((%s)*(%s)%s", text[:at[0]], vectors[0], vectors[1], text[at[1]+length:])
		}
	}
	return text
}

// checkInternalReads refuses a list-directed read of several items from a string,
// of which LFortran sets only the first.
func (s *Source) checkInternalReads(units map[string]bool) error {
	for _, st := range s.statements {
		found := internalRead.FindStringSubmatch(st.text)
		if found != nil && units[strings.ToLower(found[1])] && len(splitArguments(found[2])) > 1 {
			return st.errorf("LFortran reads only the first of several items from a string: read each from its own substring")
		}
	}
	return nil
}
