// Package host runs WebAssembly modules as the ranks of an MPI job.
//
// Describe the run in a [Job] and pass it to [Run]:
//
//	result, err := host.Run(ctx, host.Job{
//		Programs: []host.Program{{Name: "ring.wasm", Module: module, Ranks: 4}},
//		Stdout:   os.Stdout,
//	})
//
// An error means that the job could not be run: a broken module, say, or a missing folder. Whatever the
// ranks themselves do wrong is a [Verdict] in the [Result].
//
// A Job grants nothing by default: no files, environment, input or network. Run keeps no state between
// calls, may be called concurrently, and imposes nothing on the calling process unless asked to.
package host
