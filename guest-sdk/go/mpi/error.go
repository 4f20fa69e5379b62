package mpi

import (
	"fmt"

	"wrun/guest-sdk/go/mpi/raw"
)

// A Class is one of MPI's kinds of error. Test for one with errors.Is.
type Class int32

// The classes that a program is likely to meet. Package raw has them all.
const (
	ErrBuffer     Class = raw.ErrBuffer
	ErrCount      Class = raw.ErrCount
	ErrType       Class = raw.ErrType
	ErrTag        Class = raw.ErrTag
	ErrComm       Class = raw.ErrComm
	ErrRank       Class = raw.ErrRank
	ErrRequest    Class = raw.ErrRequest
	ErrRoot       Class = raw.ErrRoot
	ErrGroup      Class = raw.ErrGroup
	ErrOp         Class = raw.ErrOp
	ErrTopology   Class = raw.ErrTopology
	ErrDims       Class = raw.ErrDims
	ErrArg        Class = raw.ErrArg
	ErrTruncate   Class = raw.ErrTruncate
	ErrAccess     Class = raw.ErrAccess
	ErrDisp       Class = raw.ErrDisp
	ErrFileExists Class = raw.ErrFileExists
	ErrIO         Class = raw.ErrIo
	ErrNoMem      Class = raw.ErrNoMem
	ErrNoSuchFile Class = raw.ErrNoSuchFile
	ErrRMARange   Class = raw.ErrRmaRange
	ErrRMASync    Class = raw.ErrRmaSync
	ErrSize       Class = raw.ErrSize
	ErrWin        Class = raw.ErrWin
)

func (c Class) Error() string { return errorText(int32(c)) }

// An Error is a failed MPI call.
type Error struct {
	Class   Class
	Message string
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error's class.
func (e *Error) Unwrap() error { return e.Class }

func errorf(class Class, format string, args ...any) error {
	return &Error{class, "mpi: " + fmt.Sprintf(format, args...)}
}

func check(code int32) error {
	if code == raw.Success {
		return nil
	}
	return newError(code)
}

// newError is apart from check so that the compiler inlines that: a call is dear in Go's WebAssembly.
func newError(code int32) error {
	class := int32(raw.ErrUnknown)
	raw.ErrorClass(code, &class)
	return &Error{Class(class), errorText(code)}
}

func errorText(code int32) string {
	text, length := make([]byte, raw.MaxErrorString), int32(0)
	if raw.ErrorString(code, &text[0], &length) != raw.Success {
		return fmt.Sprintf("MPI error %d", code)
	}
	return string(text[:length])
}

func must(code int32) {
	if err := check(code); err != nil {
		panic(err)
	}
}
