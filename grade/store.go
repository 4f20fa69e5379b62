package grade

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"wrun/grade/exercise"
	"wrun/grade/submission"
	"wrun/internal/cache"
)

// store keeps finished results by all that they depend on, which is how an interrupted batch resumes.
type store struct {
	cache.Store
	setting cache.Key // the digest of wrun and of its options
	codeDir string    // for the machine code of attempts

	mu       sync.Mutex
	exercise *exercise.Exercise // the latest
	digest   cache.Key          // of that, whose files may be large
}

func openStore(o Options) (*store, error) {
	self, err := os.Stat(o.Executable)
	if err != nil {
		return nil, err
	}
	s := &store{Store: cache.Store{Dir: filepath.Join(o.CacheDir, "results")}, setting: digest(self.Size(), self.ModTime(), o.Unconfined, o.BuildTime, o.Timelines)}
	if s.codeDir, err = filepath.Abs(filepath.Join(o.CacheDir, "code")); err != nil {
		return nil, err
	}
	// Results hold what hidden cases printed.
	if err := cmp.Or(os.MkdirAll(o.CacheDir, 0o755), os.MkdirAll(s.Dir, 0o700), os.MkdirAll(s.codeDir, 0o700)); err != nil {
		return nil, fmt.Errorf("no folder to keep results in (XDG_CACHE_HOME names another): %w", err)
	}
	return s, nil
}

func digest(values ...any) cache.Key {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // plain data, to a writer that cannot fail
	return cache.Key(sum.Sum(nil))
}

func (s *store) key(e *exercise.Exercise, p *submission.Program, compiler string) cache.Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e != s.exercise {
		s.exercise = e
		s.digest = digest(e)
	}
	return digest(s.setting, s.digest, p, compiler)
}

// load returns nil unless a result is there.
func (s *store) load(key cache.Key) *Result {
	r := &Result{Remembered: true}
	if saved, ok := s.Load(key); !ok || json.Unmarshal(saved, r) != nil {
		return nil
	}
	return r
}

func (s *store) save(key cache.Key, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		s.Save(key, text)
	}
	return err
}
