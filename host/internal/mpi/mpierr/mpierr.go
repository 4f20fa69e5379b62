// Package mpierr is the error that an MPI call raises: a standard class and a sentence on the cause.
package mpierr

import "fmt"

// Error is an MPI error. The call, rank and line are added by whoever reports it.
type Error struct {
	Class int // abi.ErrArg and its kin, or a code that the user added
	Cause string
}

// New returns an *Error of a class.
func New(class int, format string, args ...any) error {
	return &Error{class, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Cause }
