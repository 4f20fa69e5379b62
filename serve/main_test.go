package serve_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wrun/grade"
	"wrun/serve"
	"wrun/serve/page"
)

// wrun is the path of the command, and script that of the page's.
var wrun, script string

func TestMain(m *testing.M) {
	status, err := func() (int, error) {
		home, err := os.MkdirTemp("", "serve-test-")
		if err != nil {
			return 1, err
		}
		defer os.RemoveAll(home)
		wrun = filepath.Join(home, "bin", "wrun")
		build := exec.Command("go", "build", "-buildvcs=false", "-o", wrun, "wrun/cmd/wrun")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return 1, err
		}
		var isBuilt bool
		if script, isBuilt, err = page.Find(); err == nil && !isBuilt {
			err = page.Build(context.Background(), filepath.Dir(script))
		}
		if err != nil {
			return 1, err
		}
		return m.Run(), nil
	}()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// copyOf returns a copy of a course, which the test may edit.
func copyOf(t testing.TB, course string) string {
	dir := filepath.Join(t.TempDir(), filepath.Base(course))
	check(t, os.CopyFS(dir, os.DirFS(course)))
	return dir
}

func edit(t testing.TB, path, old, fresh string) {
	check(t, os.WriteFile(path, []byte(strings.Replace(read(t, path), old, fresh, 1)), 0o644))
}

// site is a server in the test's own process, where the race detector sees it.
type site struct {
	options      serve.Options
	address      string
	origin, link string // the owner's
	stop         func()
}

func newSite(t *testing.T, course string) *site {
	s := &site{address: "127.0.0.1:0", options: serve.Options{
		Course: course, Data: t.TempDir(), Script: script, Log: log.New(t.Output(), "", 0),
		Grading: grade.Options{Executable: wrun},
	}}
	s.start(t)
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *site) start(t *testing.T) {
	server, err := serve.New(s.options)
	check(t, err)
	listener, err := net.Listen("tcp", s.address)
	check(t, err)
	s.address = listener.Addr().String()
	s.origin = "http://" + s.address
	path, err := server.OwnersLink()
	check(t, err)
	s.link = s.origin + path
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer server.Close()
		if err := server.Serve(ctx, listener); err != nil {
			t.Error(err)
		}
	}()
	s.stop = func() {
		cancel()
		<-done
	}
}

// client is someone who has opened a link.
type client struct {
	testing.TB
	http   *http.Client
	origin string
}

type object = map[string]any

func join(t testing.TB, link string) client {
	return joinBy(t, link, http.DefaultTransport)
}

func joinBy(t testing.TB, link string, transport http.RoundTripper) client {
	jar, _ := cookiejar.New(nil)
	origin, token, _ := strings.Cut(link, "/join/")
	c := client{t, &http.Client{Jar: jar, Transport: transport}, origin}
	c.expect(http.StatusOK, "GET /join/"+token, nil)
	return c
}

// request takes a method and a path. It sends a string as it is, and anything else as JSON.
func (c client) request(line string, sent any, headers ...string) *http.Response {
	c.Helper()
	method, path, _ := strings.Cut(line, " ")
	body, err := json.Marshal(sent)
	check(c, err)
	if text, ok := sent.(string); ok {
		body = []byte(text)
	}
	request, err := http.NewRequest(method, c.origin+path, bytes.NewReader(body))
	check(c, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := c.http.Do(request)
	check(c, err)
	return response
}

func (c client) ask(line string, sent any, headers ...string) (status int, body string) {
	c.Helper()
	response := c.request(line, sent, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(c, err)
	return response.StatusCode, string(text)
}

// expect looks for a status, and for parts in the answer. A part that starts with ! must not be there.
func (c client) expect(want int, line string, sent any, parts ...string) string {
	c.Helper()
	status, body := c.ask(line, sent)
	if status != want {
		c.Fatalf("%s: status %d, want %d: %.500s", line, status, want, body)
	}
	for _, part := range parts {
		if text, isBanned := strings.CutPrefix(part, "!"); strings.Contains(body, text) == isBanned {
			c.Errorf("%s: want %q in %.1500s", line, part, body)
		}
	}
	return body
}

func (c client) get(path string, parts ...string) string {
	c.Helper()
	return c.expect(http.StatusOK, "GET "+path, nil, parts...)
}

// await asks again and again, until the answer has a part.
func (c client) await(path, part string) string {
	c.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		body := c.get(path)
		if strings.Contains(body, part) {
			return body
		}
		if time.Now().After(deadline) {
			c.Fatalf("%s never had %q: %.1500s", path, part, body)
		}
	}
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

// links is for a teacher: it adds students, and returns their links.
func (c client) links(names ...string) (links []string) {
	answer := c.expect(http.StatusOK, "POST /api/students", "name\n"+strings.Join(names, "\n"))
	for _, l := range decode[struct{ Links []struct{ Link string } }](c, answer).Links {
		links = append(links, l.Link)
	}
	return links
}

func (c client) enrol(name string) client { return join(c.TB, c.links(name)[0]) }

func (c client) id() int64 {
	return decode[struct{ Person struct{ ID int64 } }](c, c.get("/api/overview")).Person.ID
}

const (
	course  = "testdata/course"
	sum     = "/api/exercises/1-sum"
	allDone = `"pending":0}`
)

func work(source string) object { return object{"sum.c": source} }

func solution(t testing.TB) string { return read(t, course+"/1-sum/solution/sum.c") }

func submission(nonce, source string) object { return object{"nonce": nonce, "files": work(source)} }

func settings(mode string, files object) object {
	return object{"mode": mode, "files": files, "ranks": 3, "nodes": 1, "args": "10"}
}
