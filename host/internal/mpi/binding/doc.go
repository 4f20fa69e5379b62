// Package binding is the MPI library that guests call: it checks arguments, keeps each rank's handles, and hands
// the work to the packages p2p, coll and rma. It trusts nothing that comes from a guest.
//
// The table entry Comm_rank in abi/calls.txt becomes the method mpiCommRank, which `go generate ./abi`
// binds in dispatch_gen.go. All forms of an entry share the method. Its arguments arrive as:
//
//	the first Comm, Win, File or Session   looked up by r.comm, r.win...; its error handler hears of any error
//	another handle                         handle
//	an integer of any width, a bool        int, bool
//	out or inout of those, out pointer     out, checked to lie in memory
//	an array                               array, which r.ints and r.setInts check against a length
//	in string, a Status                    string, status
//	anything else                          memory.Ptr
//
// A method reports an error with r.fail or r.must, which panic as far as the call's entry. It checks
// everything before it changes anything. Other threads of the rank may change its objects whenever it waits.
package binding
