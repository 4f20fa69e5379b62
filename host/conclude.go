package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
)

// conclude makes the result from the nodes' reports, the failure that ended the job if one is known,
// and the cause if the job's context has ended.
func conclude(spec *job.Spec, reports []job.Report, failure *job.Failure, cause error) (*Result, error) {
	ranks := make([]job.RankReport, len(spec.Placement))
	for i := range ranks {
		ranks[i] = job.RankReport{Rank: job.Rank(i), Outcome: job.Stopped}
	}
	if failure != nil && cause != nil && (failure.Verdict == job.Timeout || failure.Verdict == job.Interrupted) {
		failure = nil // the cause says it better
	}
	result := &Result{Verdict: OK, Findings: []Finding{}}
	var found []job.Finding
	for _, report := range reports {
		if report.Fault != "" {
			return nil, fmt.Errorf("a fault in wrun, not in the program: %s", report.Fault)
		}
		failure = cmp.Or(failure, report.Failure)
		for _, r := range report.Ranks {
			if r.Rank >= 0 && int(r.Rank) < len(ranks) {
				ranks[r.Rank] = r
			}
		}
		found = append(found, report.Findings...)
	}
	for _, f := range withoutSymptoms(job.MergeFindings(found)) {
		result.Findings = append(result.Findings, newFinding(f))
	}
	if failure == nil && cause != nil {
		failure = stoppedBy(cause, ranks)
	}
	if failure != nil {
		result.fail(failure, ranks)
	}
	result.addChecked()
	for _, r := range ranks {
		result.SimulatedSeconds = max(result.SimulatedSeconds, r.Time.Seconds())
		result.Ranks = append(result.Ranks, RankResult{
			Rank: int(r.Rank), Node: int(spec.Placement[r.Rank]), Outcome: Verdict(r.Outcome), Code: r.Code,
			Place: r.Place, Call: r.Call, Steps: r.Steps, ComputeSeconds: r.Computed.Seconds(), PeakMemory: r.PeakMemory, Calls: r.Calls,
		})
	}
	return result, nil
}

// stoppedBy words the end of a job whose context ended. It returns nil if the ranks had finished by then.
func stoppedBy(cause error, ranks []job.RankReport) *job.Failure {
	if exceeded, ok := errors.AsType[outputExceeded](cause); ok {
		r := &ranks[exceeded.rank]
		r.Outcome = job.Output
		return &job.Failure{Verdict: job.Output, Message: r.Who() + " " + exceeded.Error()}
	}
	if !slices.ContainsFunc(ranks, func(r job.RankReport) bool { return r.Outcome == job.Stopped }) {
		return nil
	}
	f := impatience(cause)
	f.Message += node.WhereRanksWere(ranks)
	return f
}

// impatience words a timeout or an interruption.
func impatience(cause error) *job.Failure {
	if _, ok := errors.AsType[timeExceeded](cause); ok {
		return &job.Failure{Verdict: job.Timeout, Message: cause.Error()}
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return &job.Failure{Verdict: job.Timeout, Message: "timeout: the job was still running at its deadline"}
	}
	return &job.Failure{Verdict: job.Interrupted, Message: "interrupted"}
}

// brokenPipeStatus is what a shell reports for a program whose reader has gone.
const brokenPipeStatus = 128 + int(syscall.SIGPIPE)

// addLostOutput makes sure that a job whose output has not all been written does not end as OK.
func (result *Result) addLostOutput(unread int, cause, writeErr error) {
	byWriter := result.Verdict == OK || result.Verdict == Interrupted
	switch {
	case errors.Is(writeErr, syscall.EPIPE) && byWriter:
		result.Verdict = Interrupted
		result.Code = brokenPipeStatus
		result.Message = "the reader of the output has gone"
	case writeErr != nil && byWriter:
		result.Message = writeErr.Error()
		result.Verdict = Output
	case unread > 0:
		if result.Verdict == OK {
			f := impatience(cause)
			result.Verdict, result.Message = Verdict(f.Verdict), f.Message
		}
		result.Message += fmt.Sprintf("\n  up to %s of output was dropped, because nothing read it", job.Size(unread))
	}
}

// overruledByDenial are the verdicts that may well follow from a refused write.
var overruledByDenial = []Verdict{OK, Exit, Abort, Trap, MPIError, Deadlock}

// addNotices lists what the sandbox refused. A failure's message has it too, unless it has been told already.
func (result *Result) addNotices(notices []job.Notice, told bool) {
	var unwritten []string
	for _, n := range notices {
		finding := Finding{Kind: string(n.Kind), Message: n.Message, Ranks: []int{int(n.Rank)}}
		if n.Place != "" {
			finding.Places = []string{n.Place}
		}
		result.Findings = append(result.Findings, finding)
		if n.Kind == job.DeniedWrite {
			unwritten = append(unwritten, n.Subject)
		}
	}
	if len(unwritten) > 0 && slices.Contains(overruledByDenial, result.Verdict) {
		message := "denied: the program was not allowed to write " + strings.Join(unwritten, ", ")
		if len(unwritten) == job.MaxNotices {
			message += ", and perhaps more"
		}
		if result.Verdict != OK {
			message += "\nwrun: " + result.Message
		}
		result.Verdict = Denied
		result.Message = message
	}
	if told || result.Verdict == OK {
		return
	}
	for _, n := range notices {
		result.Message += "\n  " + n.Message
	}
}

// fail gives the result its verdict, and a first finding that names the ranks which share it.
func (result *Result) fail(failure *job.Failure, ranks []job.RankReport) {
	result.Verdict = Verdict(failure.Verdict)
	result.Code = failure.Code
	result.Message = failure.Message
	result.MachineShort = failure.Machine
	if failure.Verdict == job.Deadlock {
		result.Message = node.DeadlockMessage(withPlaces(failure.Waits, ranks))
	}
	if slices.Contains(withStacks, result.Verdict) {
		result.Message += result.addStacks(ranks)
	}
	finding := job.Finding{Kind: string(failure.Verdict), Message: result.Message}
	for i := range ranks {
		r := &ranks[i]
		if r.Outcome == job.Stopped && (failure.Verdict == job.Deadlock || failure.Verdict == job.Timeout) {
			r.Outcome = failure.Verdict
		}
		if r.Outcome != failure.Verdict {
			continue
		}
		finding.Ranks = append(finding.Ranks, r.Rank)
		positions := r.Positions()
		if failure.Verdict != job.Deadlock && failure.Verdict != job.Timeout {
			positions = positions[:1]
		}
		for _, at := range positions {
			if at.Place != "" && !slices.Contains(finding.Places, at.Place) {
				finding.Places = append(finding.Places, at.Place)
			}
		}
	}
	result.Findings = slices.Insert(result.Findings, 0, newFinding(finding))
}

// withPlaces takes each wait's place from its rank's stack. A rank knows only the user's latest call, which is another
// if a library makes a call of its own after calling the user back, as Go's mpi.Run does.
func withPlaces(waits []job.Wait, ranks []job.RankReport) []job.Wait {
	for i, w := range waits {
		if w.IsRemote || w.Ended || w.Earlier || w.Rank < 0 || int(w.Rank) >= len(ranks) {
			continue
		}
		for _, at := range ranks[w.Rank].Positions() {
			if at.Thread == w.Thread {
				waits[i].Place = cmp.Or(at.Place, w.Place)
			}
		}
	}
	return waits
}

// addChecked puts the checker's faults before the message. They are the verdict, since they may well be
// why a rank then trapped or hung, unless the job was ended from outside.
func (result *Result) addChecked() {
	var texts []string
	for _, f := range result.Findings {
		if job.IsFault(f.Kind) {
			texts = append(texts, f.Message)
		}
	}
	if len(texts) == 0 {
		return
	}
	if result.Verdict != OK {
		texts = append(texts, result.Message)
	}
	result.Message = strings.Join(texts, "\nwrun: ")
	if result.Verdict != Interrupted && result.Verdict != NodeLost {
		result.Verdict = Check
		result.Code = 0
	}
}

// withoutSymptoms leaves out that a call's buffers overlap, where that is because one of them passes its end.
func withoutSymptoms(findings []job.Finding) []job.Finding {
	overrun := map[string]bool{}
	for _, f := range findings {
		if f.Kind == job.OverrunKind && len(f.Places) > 0 {
			overrun[f.Places[0]] = true
		}
	}
	return slices.DeleteFunc(findings, func(f job.Finding) bool {
		return f.Kind == job.OverlapKind && len(f.Places) == 1 && overrun[f.Places[0]]
	})
}

func newFinding(f job.Finding) Finding {
	finding := Finding{Kind: f.Kind, Message: f.Message, Places: f.Places, Ranks: rankNumbers(f.Ranks), Stack: newFrames(f.Frames)}
	if len(f.Frames) > 0 {
		finding.Message += "\nstack of " + f.Thread.Name(f.Ranks[0]) + ":" + job.FrameTable(f.Frames)
	}
	return finding
}
