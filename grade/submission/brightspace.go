package submission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wrun/internal/pattern"
)

// brightspaceTime matches "Jan 31, 2024 1159 PM", "31 January 2024 11:59 PM" and "2024-01-31 2359".
var brightspaceTime = pattern.New(`(?i)^(?:([a-z]{3})[a-z]*\.? (\d+),? (\d{4})|(\d+) ([a-z]{3})[a-z]*\.?,? (\d{4})|(\d{4}-\d\d-\d\d)),? ` +
	`(\d\d?)[:_.h]?(\d\d)(?: ?([ap])\.?m\.?)?$`)

func parseAttempt(text string) (time.Time, bool) {
	m := brightspaceTime().FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if m == nil {
		return time.Time{}, false
	}
	day, err := time.Parse("Jan 2 2006", m[1]+m[5]+" "+m[2]+m[4]+" "+m[3]+m[6])
	if m[7] != "" {
		day, err = time.Parse(time.DateOnly, m[7])
	}
	hour, _ := strconv.Atoi(m[8]) // the pattern has only digits there
	minute, _ := strconv.Atoi(m[9])
	if m[10] != "" {
		hour %= 12
	}
	if strings.EqualFold(m[10], "p") {
		hour += 12
	}
	return day.Add(time.Duration(60*hour+minute) * time.Minute), err == nil
}

// keepLatest leaves a student who has handed in several times only the last attempt that has any code.
func (s *Submission) keepLatest() {
	var attempts []string
	for _, e := range s.entries {
		if e.attempt != "" && IsCode(e.name) && !slices.Contains(attempts, e.attempt) {
			attempts = append(attempts, e.attempt)
		}
	}
	if len(attempts) < 2 {
		return
	}
	times := map[string]time.Time{}
	for _, attempt := range attempts {
		at, isKnown := parseAttempt(attempt)
		if !isKnown {
			s.err = fmt.Errorf("it was handed in %d times, and wrun cannot read the date %q: remove all but the last, or export in English", len(attempts), attempt)
			return
		}
		times[attempt] = at
	}
	latest := slices.MaxFunc(attempts, func(a, b string) int { return times[a].Compare(times[b]) })
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.attempt != latest })
}
