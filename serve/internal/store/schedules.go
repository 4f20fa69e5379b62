package store

// Schedule says when an exercise takes submissions, and how many. Times are in Unix seconds, and 0 means no limit.
// One for a person is an extension: it may close later, and its attempts are added to the class's.
type Schedule struct {
	Exercise string `json:"exercise"`
	Person   int64  `json:"person"` // 0 for the class
	Opens    int64  `json:"opens"`
	Closes   int64  `json:"closes"`
	Attempts int    `json:"attempts"`
}

// Schedules are all of a course's.
type Schedules []Schedule

// Schedules returns them.
func (s *Store) Schedules() (Schedules, error) {
	fields := func(c *Schedule) []any { return []any{&c.Exercise, &c.Person, &c.Opens, &c.Closes, &c.Attempts} }
	return list(s.db, fields, "SELECT exercise, person, opens, closes, attempts FROM schedules ORDER BY exercise, person")
}

// SetSchedule replaces one. One without any limit is removed.
func (s *Store) SetSchedule(c Schedule) (err error) {
	if c == (Schedule{Exercise: c.Exercise, Person: c.Person}) {
		_, err = s.db.Exec("DELETE FROM schedules WHERE exercise = ? AND person = ?", c.Exercise, c.Person)
	} else {
		_, err = s.db.Exec("REPLACE INTO schedules VALUES (?, ?, ?, ?, ?)", c.Exercise, c.Person, c.Opens, c.Closes, c.Attempts)
	}
	return err
}

// For returns what holds for a person. An extension never makes anything stricter.
func (all Schedules) For(exercise string, person int64) Schedule {
	var class, own Schedule
	for _, c := range all {
		if c.Exercise == exercise && c.Person == 0 {
			class = c
		} else if c.Exercise == exercise && c.Person == person {
			own = c
		}
	}
	if class.Closes != 0 {
		class.Closes = max(class.Closes, own.Closes)
	}
	if class.Attempts != 0 {
		class.Attempts += own.Attempts
	}
	return class
}
