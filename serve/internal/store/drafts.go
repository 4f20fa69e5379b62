package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
)

// Files holds texts by their names.
type Files map[string]string

// Value implements driver.Valuer.
func (f Files) Value() (driver.Value, error) {
	text, err := json.Marshal(f)
	return string(text), err
}

// Scan implements sql.Scanner.
func (f *Files) Scan(column any) error { return json.Unmarshal(fmt.Append(nil, column), f) }

// Draft is a person's work on an exercise. Its revision is 0 until it has been saved.
type Draft struct {
	Revision int64 `json:"revision"`
	Files    Files `json:"files"`
}

func draftOf(q querier, person int64, exercise string) (Draft, error) {
	fields := func(d *Draft) []any { return []any{&d.Revision, &d.Files} }
	draft, err := first(list(q, fields, "SELECT revision, files FROM drafts WHERE person = ? AND exercise = ?", person, exercise))
	if errors.Is(err, ErrNotFound) {
		return Draft{}, nil
	}
	return draft, err
}

// Draft returns a person's work.
func (s *Store) Draft(person int64, exercise string) (Draft, error) {
	return draftOf(s.db, person, exercise)
}

// SaveDraft keeps an edit of the revision that it names, unless another has been saved since. It returns what is kept then.
func (s *Store) SaveDraft(person int64, exercise string, edit Draft) (kept Draft, isSaved bool, err error) {
	err = s.change(func(tx *sql.Tx) error {
		kept, err = draftOf(tx, person, exercise)
		isSame := maps.Equal(kept.Files, edit.Files)
		isSaved = isSame || kept.Revision == edit.Revision || kept.Revision == 0
		if err != nil || isSame || !isSaved {
			return err
		}
		kept = Draft{kept.Revision + 1, edit.Files}
		_, err = tx.Exec("REPLACE INTO drafts VALUES (?, ?, ?, ?)", person, exercise, kept.Revision, kept.Files)
		return err
	})
	return kept, isSaved, err
}
