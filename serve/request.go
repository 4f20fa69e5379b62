package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"

	"wrun/serve/internal/store"
)

// handler answers a request, or returns why it does not.
type handler func(*request) error

// request is one from a person who is signed in.
type request struct {
	*http.Request
	w      http.ResponseWriter
	person store.Person
}

func (r *request) isTeachers() bool { return r.person.Role == store.Teacher }

// refusal is an error whose message is for the person who asked.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

// fail tells the person what has gone wrong, as plain text. The details of the server's own faults go only to its log.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	told, isRefusal := errors.AsType[refusal](err)
	switch {
	case isRefusal:
	case errors.Is(err, store.ErrNotFound):
		told = refusal{http.StatusNotFound, "There is no such thing here."}
	case store.IsDiskFault(err):
		told = refusal{http.StatusInsufficientStorage, "The server's disk is full or has failed, so this was not kept. Tell your teacher, and try again later."}
	default:
		told = refusal{http.StatusInternalServerError, "The server has failed. Its log says why."}
	}
	if told.status >= http.StatusInternalServerError {
		s.options.Log.Printf("%s: %v", r.Pattern, err)
	}
	http.Error(w, told.message, told.status)
}

func (r *request) body() ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if _, isLarge := errors.AsType[*http.MaxBytesError](err); isLarge {
		return nil, refuse(http.StatusRequestEntityTooLarge, "A request can have at most %d MiB.", maxBody>>20)
	}
	if err != nil {
		return nil, badRequest("The request did not arrive whole.")
	}
	return body, nil
}

func (r *request) decode(into any) error {
	body, err := r.body()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return badRequest("The request is not what this server takes: %v", err)
	}
	return nil
}

// id returns a number in the path, or one that nothing has.
func (r *request) id(name string) int64 {
	id, err := strconv.ParseInt(r.PathValue(name), 10, 64)
	if err != nil {
		return -1
	}
	return id
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// reply sends a value as JSON, unless there is an error to return.
func (r *request) reply(value any, err error) error {
	if err == nil {
		r.w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(r.w).Encode(value) // the browser may have gone
	}
	return err
}

// show sends a page that is meant for a frame.
func (r *request) show(policy string, html []byte) error {
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.Header().Set("Content-Security-Policy", policy)
	_, _ = r.w.Write(html) // the browser may have gone
	return nil
}

// download makes what is written next a file to save.
func (r *request) download(name, kind string) {
	r.w.Header().Set("Content-Type", kind)
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
