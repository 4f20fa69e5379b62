package job

// Printed is text that a rank wrote to its standard output or error. That is whole lines, but for a line that the
// rank has left unfinished for a while, a very long one, its last words, and all that a job of one rank prints.
type Printed struct {
	Rank Rank
	FD   int
	Text []byte
	// Shared says that the rank has left its line unfinished and is about to communicate.
	// Ranks that take turns may then go on with that line. The text may be empty.
	Shared bool
}

// NoticeKind says what a rank was refused. The words are the kinds of a summary's findings.
type NoticeKind string

// The kinds of notice.
const (
	DeniedWrite NoticeKind = "denied"
	DeniedRead  NoticeKind = "denied-read"
	Withheld    NoticeKind = "withheld" // a variable that is set, and was not passed on
)

// MaxNotices is how many notices of one kind a job gives.
const MaxNotices = 10

// Notice tells the user of something that the sandbox has kept from a rank, which the program may well pass over in silence.
type Notice struct {
	Kind    NoticeKind
	Subject string // the file or the variable, as it may be shown
	Rank    Rank
	Place   string
	Message string // names all three, and the flag that would help
}

// Notices admits one notice for each subject, up to MaxNotices of a kind. The zero value is ready for use.
type Notices struct{ List []Notice }

// IsNew reports whether Add would admit such a notice.
func (n *Notices) IsNew(kind NoticeKind, subject string) bool {
	count := 0
	for _, earlier := range n.List {
		if earlier.Kind == kind && earlier.Subject == subject {
			return false
		}
		if earlier.Kind == kind {
			count++
		}
	}
	return count < MaxNotices
}

// Add keeps a notice if it is new, and reports whether it was.
func (n *Notices) Add(notice Notice) bool {
	isNew := n.IsNew(notice.Kind, notice.Subject)
	if isNew {
		n.List = append(n.List, notice)
	}
	return isNew
}
