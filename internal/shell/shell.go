// Package shell spells commands for people to paste into a POSIX shell.
package shell

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var plain = pattern.New(`^[\w@+:,./-][\w@%+:,./=-]*$`)

// Join quotes the words that need it. shellquote.Join leaves a leading # to start a comment.
func Join(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if assignment := i == 0 && strings.Contains(word, "="); assignment || !plain.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
