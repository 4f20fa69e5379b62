package serve

import (
	"errors"
	"net/http"
	"net/url"

	"wrun/serve/internal/store"
)

const joinPath = "/join/"

// join exchanges a link for a cookie. Any site can send a browser to a link, so one that is someone else's by then is asked first.
func (s *Server) join(w http.ResponseWriter, r *http.Request) {
	token := r.PathValue("token")
	person, err := s.admitted(s.store.ByLink(token))
	present, presentErr := s.sender(r)
	next := "/"
	switch {
	case errors.Is(err, store.ErrNotFound):
		next = "/#/unknown-link"
		err = nil
	case err != nil:
	case presentErr != nil:
		err = s.signIn(w, r, person)
	case present.ID != person.ID:
		next = "/#/switch/" + url.PathEscape(token)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (s *Server) switchPerson(r *request) error {
	person, err := s.admitted(s.store.ByLink(r.PathValue("token")))
	if err != nil {
		return err
	}
	return r.reply(nil, s.signIn(r.w, r.Request, person))
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request, person store.Person) error {
	session, err := s.store.SignIn(person.ID)
	if err == nil {
		s.setCookie(w, r, session, int(store.SessionLife.Seconds()))
	}
	return err
}

func (s *Server) leave(r *request) error {
	cookie, err := r.Cookie(cookieName(r.Request))
	if err != nil {
		return err
	}
	s.setCookie(r.w, r.Request, "", -1)
	return r.reply(nil, s.store.SignOut(cookie.Value))
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, session string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: session, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.origin(r).Scheme == "https",
	})
}
