package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
)

// noticeErrors tells the checker that the program does look at its error codes.
func (r *Rank) noticeErrors() {
	if r.inspector != nil {
		r.inspector.memory.NoticeErrors()
	}
}

func (r *Rank) mpiErrorClass(code int, result out) {
	r.noticeErrors()
	class, err := r.codes.Class(code)
	r.must(err)
	result.set(class)
}

// mpiErrorString gives the cause of the rank's latest error, if it is asked about that one's class.
func (r *Rank) mpiErrorString(code int, buffer memory.Ptr, length out) {
	r.noticeErrors()
	text, err := r.codes.Text(code)
	r.must(err)
	if name := abi.ErrorClassName(code); name != "" && r.lastError != nil && r.lastError.Class == code {
		text = name + ": " + r.lastError.Cause
	}
	length.set(r.setString(buffer, abi.MaxErrorString, text, "string"))
}

// addedCode hands out a new class or code, and keeps MPI_LASTUSEDCODE current for a user who holds its pointer.
func (r *Rank) addedCode(code int, err error) int {
	r.must(err)
	r.hold(abi.MaxErrorString)
	if r.environmentValues != 0 {
		r.publishEnvironment()
	}
	return code
}

func (r *Rank) mpiAddErrorClass(result out) { result.set(r.addedCode(r.codes.AddClass())) }

func (r *Rank) mpiAddErrorCode(class int, result out) {
	result.set(r.addedCode(r.codes.AddCode(class)))
}

func (r *Rank) mpiAddErrorString(code int, text string) { r.must(r.codes.SetText(code, text)) }

func (r *Rank) removeCode(code int, isClass bool) {
	r.must(r.codes.Remove(code, isClass))
	r.hold(-abi.MaxErrorString)
}

func (r *Rank) mpiRemoveErrorClass(class int) { r.removeCode(class, true) }

func (r *Rank) mpiRemoveErrorCode(code int) { r.removeCode(code, false) }

func (r *Rank) mpiRemoveErrorString(code int) { r.must(r.codes.RemoveText(code)) }
