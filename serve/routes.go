package serve

import (
	"net/http"

	"wrun/serve/page"
)

// routes lists all that the server answers, and who may ask.
func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page.Static, "static/page.html")
	})
	mux.Handle("GET /static/{name}", http.FileServerFS(page.Static))
	mux.HandleFunc("GET /app.js", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		http.ServeFile(w, r, s.options.Script)
	})
	mux.HandleFunc("GET "+joinPath+"{token}", s.join)

	for pattern, answer := range map[string]handler{
		"POST /api/join/{token}":                      s.switchPerson,
		"POST /api/leave":                             s.leave,
		"GET /api/overview":                           s.overview,
		"GET /api/exercises/{exercise}":               s.showExercise,
		"GET /api/exercises/{exercise}/draft":         s.showDraft,
		"PUT /api/exercises/{exercise}/draft":         s.saveDraft,
		"POST /api/exercises/{exercise}/runs":         s.run,
		"GET /runs/{run}/{page}":                      s.showRunPage,
		"GET /api/exercises/{exercise}/submissions":   s.listSubmissions,
		"POST /api/exercises/{exercise}/submissions":  s.submit,
		"GET /api/submissions/{submission}":           s.showSubmission,
		"GET /submissions/{submission}/feedback":      s.showFeedback,
		"GET /submissions/{submission}/cases/{index}": s.showTimeline,
		"POST /api/zip":                               s.zipWork,
	} {
		mux.Handle(pattern, s.signedIn(answer))
	}
	for pattern, answer := range map[string]handler{
		"GET /api/class":                         s.showClass,
		"POST /api/students":                     s.enrol,
		"DELETE /api/students/{student}":         s.removeStudent,
		"POST /api/links":                        s.replaceLinks,
		"PUT /api/schedules":                     s.setSchedule,
		"POST /api/exercises/{exercise}/regrade": s.regrade,
		"GET /marks.csv":                         s.downloadMarks,
		"GET /sources.zip":                       s.downloadSources,
	} {
		mux.Handle(pattern, s.signedIn(forTeacher(answer)))
	}
	return mux
}
