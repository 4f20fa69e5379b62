package grade

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"wrun/grade/exercise"
	"wrun/grade/submission"
)

// store keeps finished results by all that they depend on, which is how an interrupted batch resumes.
type store struct {
	dir   string
	batch string // the digest of the exercise and of wrun
}

func openStore(o Options, e *exercise.Exercise) (*store, error) {
	self, err := os.Stat(o.Executable)
	if err != nil {
		return nil, err
	}
	s := &store{filepath.Join(o.CacheDir, "results"), digest(e, self.Size(), self.ModTime(), o.Unconfined, o.BuildTime)}
	// Results hold what hidden cases printed.
	if err := cmp.Or(os.MkdirAll(o.CacheDir, 0o755), os.MkdirAll(s.dir, 0o700)); err != nil {
		return nil, fmt.Errorf("no folder to keep results in (XDG_CACHE_HOME names another): %w", err)
	}
	return s, nil
}

func digest(values ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // plain data, to a writer that cannot fail
	return hex.EncodeToString(sum.Sum(nil))
}

func (s *store) key(p *submission.Program, compiler string) string {
	return filepath.Join(s.dir, digest(s.batch, p, compiler)+".json")
}

// load returns nil unless a whole result is there.
func (s *store) load(key string) *Result {
	r := &Result{Remembered: true}
	if saved, err := os.ReadFile(key); err != nil || json.Unmarshal(saved, r) != nil || len(r.Cases) == 0 {
		return nil
	}
	return r
}

// save need not be atomic: a file that was cut short is no JSON, and the submission is graded again.
func (s *store) save(key string, r *Result) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(key, text, 0o600)
}
