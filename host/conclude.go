package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/check"
	"wrun/host/internal/job"
	"wrun/host/internal/node"
)

// maxDenials is how many refused files a message names.
const maxDenials = 3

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
	var denials []string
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
		for _, f := range report.Findings {
			result.Findings = append(result.Findings, newFinding(f))
		}
		for _, d := range report.Denials {
			denials = append(denials, d.Message)
			kind := "denied"
			if d.ByMPI {
				kind = "denied-mpi-io"
			}
			result.Findings = append(result.Findings, Finding{Kind: kind, Message: d.Message, Ranks: []int{int(d.Rank)}})
		}
	}
	if failure == nil && cause != nil {
		failure = stoppedBy(cause, ranks)
	}
	if failure != nil {
		result.fail(failure, ranks)
		for _, d := range denials[:min(len(denials), maxDenials)] {
			result.Message += "\n  " + d
		}
	}
	result.addChecked()
	for _, r := range ranks {
		result.Ranks = append(result.Ranks, RankResult{
			Rank: int(r.Rank), Node: int(spec.Placement[r.Rank]), Outcome: Verdict(r.Outcome), Code: r.Code,
			Place: r.Place, Call: r.Call, Steps: r.Steps, PeakMemory: r.PeakMemory, Calls: r.Calls,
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
	f := &job.Failure{Verdict: job.Interrupted, Message: "interrupted"}
	if _, ok := errors.AsType[timeExceeded](cause); ok {
		f = &job.Failure{Verdict: job.Timeout, Message: cause.Error()}
	} else if errors.Is(cause, context.DeadlineExceeded) {
		f = &job.Failure{Verdict: job.Timeout, Message: "timeout: the job was still running at its deadline"}
	}
	f.Message += node.WhereRanksWere(ranks)
	return f
}

// fail gives the result its verdict, and a first finding that names the ranks which share it.
func (result *Result) fail(failure *job.Failure, ranks []job.RankReport) {
	result.Verdict, result.Code, result.Message = Verdict(failure.Verdict), failure.Code, failure.Message
	result.MachineShort = failure.Machine
	finding := job.Finding{Kind: string(failure.Verdict), Message: failure.Message}
	for i := range ranks {
		r := &ranks[i]
		if r.Outcome == job.Stopped && (failure.Verdict == job.Deadlock || failure.Verdict == job.Timeout) {
			r.Outcome = failure.Verdict
		}
		if r.Outcome != failure.Verdict {
			continue
		}
		finding.Ranks = append(finding.Ranks, r.Rank)
		if r.Place != "" && !slices.Contains(finding.Places, r.Place) {
			finding.Places = append(finding.Places, r.Place)
		}
	}
	result.Findings = slices.Insert(result.Findings, 0, newFinding(finding))
}

// addChecked puts the checker's faults before the message. They are the verdict, since they may well be
// why a rank then trapped or hung, unless the job was ended from outside.
func (result *Result) addChecked() {
	var texts []string
	for _, f := range result.Findings {
		if check.IsFault(f.Kind) {
			texts = append(texts, f.Message)
		}
	}
	if len(texts) == 0 {
		return
	}
	if result.Verdict != OK {
		texts = append(texts, result.Message)
	}
	if result.Message = strings.Join(texts, "\nwrun: "); result.Verdict != Interrupted && result.Verdict != NodeLost {
		result.Verdict, result.Code = Check, 0
	}
}

func newFinding(f job.Finding) Finding {
	finding := Finding{Kind: f.Kind, Message: f.Message, Places: f.Places}
	for _, r := range f.Ranks {
		finding.Ranks = append(finding.Ranks, int(r))
	}
	return finding
}
