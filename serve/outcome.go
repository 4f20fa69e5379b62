package serve

import (
	"fmt"
	"strings"

	"wrun/grade"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/serve/internal/store"
)

// outcome is how a run or a test has ended.
type outcome struct {
	Verdict     string       `json:"verdict"`
	Summary     string       `json:"summary"` // a sentence or two
	Details     string       `json:"details"` // as a terminal would show them
	Annotations []annotation `json:"annotations"`
	Report      string       `json:"report"`   // the address of the timeline or the plots, if any
	Feedback    string       `json:"feedback"` // that of a test's page
	Written     store.Files  `json:"written"`  // the start of the text files that the run has left
	Seed        uint64       `json:"seed"`     // that shows again what exploring has found
}

func outcomeOfTry(t *grade.Tried, warnings string, files submission.Files) *outcome {
	notes := annotator{files: files}
	notes.addCompilers(t.Refused + warnings)
	end := &outcome{Written: texts(t.Written)}
	details := []string{t.Refused, warnings, t.Table}
	switch r := t.Result; {
	case t.Refused != "":
		end.Verdict = string(grade.Build)
		end.Summary = grade.Build.Meaning()
	case r == nil:
		end.Verdict = string(grade.OK)
		end.Summary = "These are simulated times."
	default:
		notes.addResult(r)
		end.Verdict = string(r.Verdict)
		end.Summary = summaryOf(r)
		details = append(details, r.Message)
		for _, f := range r.Findings {
			if f.IsNote() {
				details = append(details, "note: "+f.Message)
			}
		}
	}
	if t.Exploration != nil {
		details = append(details, end.addExploration(t.Exploration))
	}
	end.Annotations = notes.all
	end.Details = paragraphs(details)
	return end
}

func summaryOf(r *host.Result) string {
	switch {
	case r.Verdict != host.OK:
		return grade.Verdict(r.Verdict).Meaning()
	case r.SimulatedSeconds > 0:
		return fmt.Sprintf("It took %.3g s of simulated time.", r.SimulatedSeconds)
	}
	return fmt.Sprintf("It took %.2f s.", r.Seconds)
}

// addExploration says how the seeds went, and returns the lines that have differed.
func (o *outcome) addExploration(e *host.Exploration) (details string) {
	switch d := e.Difference; {
	case o.Verdict != string(host.OK):
		o.Seed = e.Seed
		o.Summary += fmt.Sprintf(" That was with seed %d, in run %d of %d.", e.Seed, e.Runs, exploreSeeds)
	case d != nil:
		o.Seed = d.Seeds[1]
		o.Verdict = "varies"
		o.Summary = fmt.Sprintf("What rank %d prints depends on the order in which the ranks run.", d.Rank)
		return fmt.Sprintf("seed %d: %.200q\nseed %d: %.200q", d.Seeds[0], d.Texts[0], d.Seeds[1], d.Texts[1])
	default:
		o.Summary = fmt.Sprintf("In %d orders of the ranks nothing failed, and each rank printed the same.", e.Runs)
	}
	return ""
}

func outcomeOfGrading(r *grade.Result, files submission.Files) *outcome {
	notes := annotator{files: files}
	notes.addCompilers(paragraphs([]string{r.Message, r.Warnings}))
	passed := 0
	for _, c := range r.Cases {
		if c.Verdict == grade.OK {
			passed++
		}
		for _, f := range c.Feedback.Findings {
			notes.addFinding(host.Finding{Kind: f.Kind, Message: f.Message, Places: f.Places})
		}
	}
	return &outcome{Verdict: string(r.Verdict), Summary: fmt.Sprintf("%d of %d cases pass.", passed, len(r.Cases)), Details: r.Message, Annotations: notes.all}
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts []string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimRight(text, "\n"); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}
