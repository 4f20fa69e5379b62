// Package serve is wrun in a browser: a playground, or a course with a roster and a gradebook. docs/serve.md is its manual.
//
// The server only keeps and shows text. Every build and run is done by the grader's confined workers, in turns that a fair
// queue gives out.
package serve

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"wrun/grade"
	"wrun/grade/submission"
	"wrun/serve/internal/course"
	"wrun/serve/internal/queue"
	"wrun/serve/internal/store"
)

// Options are a server's settings.
type Options struct {
	Course string // a folder of exercises; empty for the playground
	Data   string // the folder of the database
	Script string // the path of the page's script: see package page
	// Proxy is the address that browsers use, if there is a proxy between them and the server.
	Proxy   *url.URL
	Grading grade.Options
	Log     *log.Logger // for faults that are no user's
}

// Server serves one course. Only one at a time can have a data folder.
type Server struct {
	options Options
	course  *course.Course
	lock    *os.File
	store   *store.Store
	grader  *grade.Grader
	queue   *queue.Queue
	grading *grading

	mu       sync.Mutex
	visitors map[int64]*visitor
}

// New opens a course and its database.
func New(o Options) (s *Server, err error) {
	s = &Server{options: o, course: course.Playground(), queue: queue.New(runtime.GOMAXPROCS(0)), visitors: map[int64]*visitor{}}
	private := []string{o.Data}
	if o.Course != "" {
		private = append(private, o.Course)
		if s.course, err = course.Open(o.Course); err != nil {
			return nil, err
		}
	}
	if s.lock, err = lockFolder(o.Data); err != nil {
		return nil, err
	}
	o.Grading.Timelines = true
	o.Grading.GivesWay = true
	if s.grader, err = grade.New(o.Grading, private...); err == nil {
		s.store, err = store.Open(o.Data)
	}
	if err != nil {
		s.lock.Close()
		return nil, err
	}
	s.grading = newGrading(s)
	return s, nil
}

func lockFolder(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		folder.Close()
		return nil, fmt.Errorf("another wrun serve is using %s: stop it, or choose another folder with --data (%w)", dir, err)
	}
	return folder, nil
}

// Close lets go of the data folder.
func (s *Server) Close() {
	s.store.Close()
	s.lock.Close()
}

// Backup copies the database in a data folder to a new file. A server may be using it.
func Backup(data, target string) error { return store.Backup(data, target) }

// OwnersLink returns the path of a new link for the teacher, or for the playground's user. The old one stops working.
func (s *Server) OwnersLink() (string, error) {
	role, name := store.Teacher, "Teacher"
	if s.isPlayground() {
		role, name = store.Player, "You"
	}
	link, err := s.store.OwnersLink(role, name)
	return joinPath + link.Token, err
}

// Mistakes returns what is wrong in the course's exercises.
func (s *Server) Mistakes() (mistakes []string) {
	for _, e := range s.course.Exercises() {
		if e.Mistake != "" {
			mistakes = append(mistakes, e.Mistake)
		}
	}
	return mistakes
}

func (s *Server) isPlayground() bool { return s.options.Course == "" }

// Serve answers requests and grades submissions until ctx ends. What is not graded by then is graded by the next server.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	server := &http.Server{
		Handler:           s.guard(s.routes()),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          s.options.Log,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	var background sync.WaitGroup
	background.Go(func() { s.grading.run(ctx) })
	background.Go(func() {
		if err := s.grader.Prepare(ctx, submission.C); err != nil && ctx.Err() == nil {
			s.options.Log.Print(err)
		}
	})
	background.Go(func() {
		<-ctx.Done()
		patience, release := context.WithTimeout(context.Background(), 3*time.Second)
		defer release()
		if server.Shutdown(patience) != nil {
			server.Close()
		}
	})
	err := server.Serve(listener)
	cancel()
	background.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
