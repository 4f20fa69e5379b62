// Package launch runs a job on several node processes, on this machine or on others.
//
// Run starts the processes and Serve is one of them. All that passes between the two goes over the
// process's stdin and stdout, so any command that can carry those can start a node. The node first
// prints a line with its version; then both sides send messages of package control:
//
//	launcher                 node
//	assignment     ->
//	               <-        ready, or refusal
//	directory      ->        (connects to the other nodes and runs its ranks)
//	               <-        printed, wantInput, job.Failure, linkLost, and a status at least every second
//	input, probe   ->
//	stop           ->
//	               <-        farewell
//
// A node ends when its stdin does, so none outlives its launcher. A channel across a network can also just fall
// silent, so on such a one the launcher sends a pulse every few seconds, and the node ends if they stop.
package launch

import (
	"wrun/host/internal/job"
	"wrun/host/internal/transport/mesh"
	"wrun/internal/control"
)

// greeting starts a node's first line, and its version ends it. This much must never change.
const greeting = "wrun node, version "

// assignment is a node's share of the job.
type assignment struct {
	Spec     *job.Spec
	Self     job.NodeID
	Binding  mesh.Binding
	Dir      string // the launcher's working directory
	CacheDir string
	OwnCache bool // CacheDir is a path on another host: use the default one here
	Cores    int  // zero means an equal part of the machine's
	Sharers  int  // node processes on the machine
}

// ready says that a node has loaded the modules and listens.
type ready struct{ Contact mesh.Contact }

// refusal says why a node cannot run its ranks.
type refusal struct{ Reason string }

// directory has the addresses and the public key of every node.
type directory struct{ Contacts []mesh.Contact }

// printed is a rank's output, or a notice about it.
type printed struct {
	Output *job.Printed
	Notice *job.Notice
	After  []count // see order.go
}

// wantInput asks for one read of the job's stdin.
type wantInput struct{ Size int }

// input answers wantInput. With no data it is the end of the input, or an error.
type input struct {
	Data  []byte
	Error string
}

// pulse says that the launcher is still there, and that more pulses will follow.
type pulse struct{}

// probe asks for a status.
type probe struct{ Wave int }

// status is what the launcher needs to tell that the job can go no further.
type status struct {
	Wave   int // of the probe that it answers, or 0
	Counts mesh.Counts
	Idle   bool
	Live   int
}

// linkLost says that a node has lost its connection to another.
type linkLost struct {
	Peer   job.NodeID
	Reason string
	Alone  bool // it hears no other node either
}

// stop ends a node's ranks.
type stop struct {
	Deadlock bool // say what they wait for
	Hurry    bool // the user will not wait
}

// farewell is a node's last message.
type farewell struct {
	Report job.Report
	Waits  []job.Wait
}

func init() {
	control.Register(
		assignment{}, ready{}, refusal{}, directory{}, printed{}, wantInput{}, input{},
		pulse{}, probe{}, status{}, job.Failure{}, linkLost{}, stop{}, farewell{},
	)
}
