package submission

import (
	"io"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// receiptUser matches the first line of a receipt, "Name: Ada Lovelace (ada)", in any language.
var receiptUser = pattern.New(`^[^\n]*\(([^()\n]+)\)\s*\n`)

// nameByBlackboard takes the assignment's title off each name. Both may have underscores, so the title's end is told by
// the receipt, or else by what all the names start with.
func (c *Class) nameByBlackboard() {
	students := slices.DeleteFunc(slices.Clone(c.Submissions), func(s *Submission) bool { return s.site == nil || s.site != blackboard() })
	if len(students) == 0 {
		return
	}
	title := students[0].Name
	for _, s := range students {
		for !strings.HasPrefix(s.Name, title) || title != "" && (!strings.HasSuffix(title, "_") || title == s.Name) {
			title = title[:len(title)-1]
		}
	}
	for _, s := range students {
		switch user := s.userInReceipt(); {
		case user != "" && strings.HasSuffix(s.Name, "_"+user):
			s.Name = user
		case title != "":
			s.Name = strings.TrimPrefix(s.Name, title)
		default: // they are of several assignments
			s.Name = s.Name[strings.LastIndex(s.Name, "_")+1:]
		}
	}
}

func (s *Submission) userInReceipt() string {
	const firstLine = 512
	i := slices.IndexFunc(s.entries, func(e entry) bool { return e.name == ".txt" })
	if i < 0 {
		return ""
	}
	file, err := s.entries[i].open()
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, firstLine)) // what it has got may do
	if match := receiptUser().FindSubmatch(start); match != nil {
		return string(match[1])
	}
	return ""
}
