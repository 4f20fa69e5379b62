package serve

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"wrun/serve/internal/store"
)

const (
	// A person may make so many requests a second, and so many at once after a pause.
	requestsASecond = 10
	requestsAtOnce  = 200
	// maxBody leaves room for the largest work and input, whatever JSON makes of them.
	maxBody = 4 << 20

	appPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	// A page of feedback has no script. A report has, so it gets an origin of its own, from which it can ask for nothing.
	feedbackPolicy = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
	reportPolicy   = feedbackPolicy + "; script-src 'unsafe-inline'; img-src data:; sandbox allow-scripts"
)

// guard keeps other sites from driving the server, or from reading it.
func (s *Server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	if s.options.Proxy != nil {
		_ = origins.AddTrustedOrigin(s.options.Proxy.String()) // it has only a scheme and a host
	}
	next = http.MaxBytesHandler(origins.Handler(next), maxBody)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", appPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if !s.isOwnName(r) {
			http.Error(w, "wrun does not answer to this name. Behind a proxy, start it with --proxy.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// isOwnName turns away a site that has pointed its own name at this machine. With TLS the certificate does that.
func (s *Server) isOwnName(r *http.Request) bool {
	name := (&url.URL{Host: strings.ToLower(r.Host)}).Hostname()
	_, err := netip.ParseAddr(name)
	isProxys := s.options.Proxy != nil && strings.EqualFold(name, s.options.Proxy.Hostname())
	return r.TLS != nil || err == nil || name == "localhost" || isProxys
}

// origin returns the scheme and the host by which a request's browser knows the server.
func (s *Server) origin(r *http.Request) *url.URL {
	switch {
	case s.options.Proxy != nil:
		return s.options.Proxy
	case r.TLS != nil:
		return &url.URL{Scheme: "https", Host: r.Host}
	}
	return &url.URL{Scheme: "http", Host: r.Host}
}

// cookieName has the port in it, because a browser shares a host's cookies among its ports.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Context().Value(http.LocalAddrContextKey).(net.Addr).String()) // it is a TCP address
	return "wrun-" + port
}

// visitor is what the server remembers of a person between requests.
type visitor struct {
	requests *rate.Limiter

	mu      sync.Mutex
	stopRun func(cause error) // nil before the first
	lastRun runPages
}

func (s *Server) visitor(person int64) *visitor {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.visitors[person] == nil {
		s.visitors[person] = &visitor{requests: rate.NewLimiter(requestsASecond, requestsAtOnce)}
	}
	return s.visitors[person]
}

// admitted keeps the people of a course and of a playground apart, should both be given one data folder.
func (s *Server) admitted(p store.Person, err error) (store.Person, error) {
	if err == nil && (p.Role == store.Player) != s.isPlayground() {
		return store.Person{}, store.ErrNotFound
	}
	return p, err
}

func (s *Server) sender(r *http.Request) (store.Person, error) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return store.Person{}, store.ErrNotFound
	}
	return s.admitted(s.store.BySession(cookie.Value))
}

// signedIn passes on the requests of those who have opened their link.
func (s *Server) signedIn(answer handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		person, err := s.sender(r)
		claimed := r.Header.Get("Wrun-Person") // by a tab that may be older than the cookie
		switch {
		case errors.Is(err, store.ErrNotFound):
			err = refuse(http.StatusUnauthorized, "You are not signed in. Open your personal link.")
		case err != nil:
		case claimed != "" && claimed != number(person.ID):
			err = refuse(http.StatusUnauthorized, "Someone else has signed in with this browser. Open your personal link again.")
		case !s.visitor(person.ID).requests.Allow():
			w.Header().Set("Retry-After", "1")
			err = refuse(http.StatusTooManyRequests, "You have sent more than %d requests a second. Wait a moment.", requestsASecond)
		default:
			err = answer(&request{r, w, person})
		}
		if err != nil {
			s.fail(w, r, err)
		}
	})
}

func forTeacher(answer handler) handler {
	return func(r *request) error {
		if !r.isTeachers() {
			return refuse(http.StatusForbidden, "Only the teacher can do this.")
		}
		return answer(r)
	}
}
