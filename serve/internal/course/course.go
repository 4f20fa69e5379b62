// Package course keeps a folder of exercises in step with the disk. One that is edited into a mistake keeps its last good form.
package course

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"wrun/grade/exercise"
)

// lookEvery is how old the course's view of the disk may be.
const lookEvery = time.Second

// Exercise is one, as it was at a moment. It does not change.
type Exercise struct {
	ID string // the name of its folder
	// Good is its last form without a mistake, or nil if it has had none.
	Good    *Form
	Mistake string // in its present form, with the line
	stamp   [sha256.Size]byte
}

// Title returns the exercise's, or else its id.
func (e *Exercise) Title() string {
	if e.Good == nil {
		return e.ID
	}
	return e.Good.Title
}

// Course is safe for concurrent use.
type Course struct {
	dir      string // empty for the playground
	isSingle bool   // it is an exercise itself

	mu        sync.Mutex
	lookedAt  time.Time
	exercises []*Exercise
}

// Open reads a folder of exercises, or one that is an exercise itself.
func Open(dir string) (*Course, error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	c := &Course{dir: whole, isSingle: isExercise(whole)}
	if len(c.Exercises()) == 0 {
		return nil, fmt.Errorf("%s is not a course: neither it nor a folder in it has an %s", dir, exercise.FileName)
	}
	return c, nil
}

// Name returns the name of the course's folder.
func (c *Course) Name() string {
	if c.dir == "" {
		return "Playground"
	}
	return filepath.Base(c.dir)
}

// Exercises returns them in the order of their folders' names.
func (c *Course) Exercises() []*Exercise {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dir != "" && time.Since(c.lookedAt) > lookEvery {
		c.look()
		c.lookedAt = time.Now()
	}
	return c.exercises
}

// Look makes sure that what is asked next is as the disk has it now.
func (c *Course) Look() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lookedAt = time.Time{}
}

// Find returns one by its id, or nil.
func (c *Course) Find(id string) *Exercise { return find(c.Exercises(), id) }

func find(all []*Exercise, id string) *Exercise {
	if i := slices.IndexFunc(all, func(e *Exercise) bool { return e.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

func isExercise(dir string) bool {
	_, err := exercise.Locate(dir, exercise.FileName)
	return err == nil
}

func (c *Course) look() {
	dirs := []string{c.dir}
	if !c.isSingle {
		entries, _ := os.ReadDir(c.dir) // a course that has gone has no exercises
		dirs = nil
		for _, entry := range entries {
			// An editor may remove the file for a moment as it saves.
			if dir := filepath.Join(c.dir, entry.Name()); entry.Name()[0] != '.' && (isExercise(dir) || find(c.exercises, entry.Name()) != nil) {
				dirs = append(dirs, dir)
			}
		}
	}
	var exercises []*Exercise
	for _, dir := range dirs {
		exercises = append(exercises, reload(dir, find(c.exercises, filepath.Base(dir))))
	}
	c.exercises = exercises
}

// reload returns earlier if nothing in its folder has changed.
func reload(dir string, earlier *Exercise) *Exercise {
	e := &Exercise{ID: filepath.Base(dir), stamp: stampOf(dir)}
	if earlier != nil && earlier.stamp == e.stamp {
		return earlier
	}
	form, err := load(dir)
	if err == nil {
		e.Good = form
		return e
	}
	e.Mistake = err.Error()
	if earlier != nil {
		e.Good = earlier.Good
	}
	return e
}

func stampOf(dir string) [sha256.Size]byte {
	sum := sha256.New()
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // loading will meet any error too
		if err == nil && name != "." && entry.Name()[0] == '.' && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return [sha256.Size]byte(sum.Sum(nil))
}
