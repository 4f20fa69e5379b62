// Package store keeps a class's people, work and marks in one SQLite file. A change is on the disk when its call returns.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is that of the database in its folder.
const FileName = "wrun.db"

// ErrNotFound is the error for a row that is not there.
var ErrNotFound = sql.ErrNoRows

// Store is an open database.
type Store struct{ db *sql.DB }

// Open opens the database in a folder, or makes it, and brings its schema up to date.
func Open(dir string) (*Store, error) {
	s, err := open(dir, "rwc")
	if err != nil {
		return nil, err
	}
	if err := s.migrate(migrations); err != nil {
		s.Close()
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, FileName), err)
	}
	return s, nil
}

func open(dir, mode string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if mode == "rwc" { // SQLite would let all users read it
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, err
		}
		file.Close()
	}
	options := url.Values{"mode": {mode}, "_txlock": {"immediate"}, "_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(1)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // every query is short, and writers would only wait for each other
	return &Store{db}, nil
}

// Close closes the database.
func (s *Store) Close() { _ = s.db.Close() } // all that was written is on the disk already

// migrate takes each step in a transaction of its own.
func (s *Store) migrate(steps []string) error {
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fmt.Errorf("it has version %d of the schema, from a newer wrun; this one knows up to %d", version, len(steps))
	}
	for ; version < len(steps); version++ {
		err := s.change(func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", steps[version], version+1))
			return err
		})
		if err != nil {
			return fmt.Errorf("bring the schema to version %d: %w", version+1, err)
		}
	}
	return nil
}

// Backup copies the database in a folder to a new file, as it is at one moment. A server may be using it.
func Backup(dir, target string) error {
	if _, err := os.Stat(filepath.Join(dir, FileName)); err != nil {
		return fmt.Errorf("there is nothing to back up: %w", err)
	}
	s, err := open(dir, "rw")
	if err != nil {
		return err
	}
	defer s.Close()
	file, err := os.OpenFile(target, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if target, err = filepath.Abs(target); err == nil { // so that no name is taken for a URI
		_, err = s.db.Exec("VACUUM INTO ?", target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(target))
	}
	return file.Sync()
}

// IsDiskFault reports whether an error means that the disk is full, or will not be written for another reason.
func IsDiskFault(err error) bool {
	const primary = 0xff
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code()&primary == sqlite3.SQLITE_FULL || cause.Code()&primary == sqlite3.SQLITE_IOERR)
}

// change does all of something, or nothing.
func (s *Store) change(do func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done that itself
		return err
	}
	return tx.Commit()
}

// querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// list returns a query's rows. fields says where each column goes.
func list[T any](q querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// first turns the results of list into one row.
func first[T any](rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, ErrNotFound
	}
	return rows[0], nil
}
