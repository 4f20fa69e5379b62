package fortran

import (
	"fmt"
	"slices"
)

var (
	reshapeToSection = pattern(`(?i)^((?:\d+\s+)?(?:if\s*\(.*\)\s*)?)(\w[\w%]*\s*\([^=]*:[^=]*\))\s*=\s*(reshape\s*\(.*\))$`)
	// Character constants are matched so that they can be passed over.
	dotProduct = pattern(`(?i)'[^']*'|"[^"]*"|\bdot_product\s*\(`)
)

// mendArrayIntrinsics respells two intrinsics that LFortran gets wrong on sections:
// it assigns a reshape as if the target had no gaps, and its dot_product reads the
// wrong memory.
func (s *Source) mendArrayIntrinsics(dotProductIsSum bool) {
	for i := range s.statements {
		st := &s.statements[i]
		st.text = reshapeToSection().ReplaceAllString(st.text, "$1$2 = merge($3, $2, .true.)")
		if dotProductIsSum {
			st.text = dotProductsAsSums(st.text)
		}
	}
}

func dotProductsAsSums(text string) string {
	for _, at := range slices.Backward(dotProduct().FindAllStringIndex(text, -1)) {
		if text[at[1]-1] != '(' {
			continue
		}
		vectors, length := splitList(text[at[1]:])
		if len(vectors) == 2 && !keyword().MatchString(vectors[1]) {
			text = fmt.Sprintf("%ssum((%s)*(%s)%s", text[:at[0]], vectors[0], vectors[1], text[at[1]+length:])
		}
	}
	return text
}
