package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
)

// Role says what a person may do.
type Role string

// The roles. A server has one teacher, or as a playground one player.
const (
	Student Role = "student"
	Teacher Role = "teacher"
	Player  Role = "player"
)

const (
	// SessionLife is how long a browser stays signed in.
	SessionLife = 180 * 24 * time.Hour
	// maxSessions is how many browsers a person may be signed in with. The oldest is signed out.
	maxSessions = 20
)

// Person is someone with a link.
type Person struct {
	ID        int64  `json:"id"`
	Role      Role   `json:"role"`
	Name      string `json:"name"`
	Email     string `json:"email"`
	Number    string `json:"number"`
	HasJoined bool   `json:"hasJoined"`
}

const personColumns = "SELECT id, role, name, email, number, has_joined FROM people "

func personFields(p *Person) []any {
	return []any{&p.ID, &p.Role, &p.Name, &p.Email, &p.Number, &p.HasJoined}
}

// Link is a person's secret, at the one moment at which it is known. Only its hash is kept.
type Link struct {
	Person
	Token string
}

// hash needs no salt and no stretching: a token has 128 random bits.
func hash(token string) []byte { return new(sha256.Sum256([]byte(token)))[:] }

func newLink(tx *sql.Tx, p Person) (Link, error) {
	link := Link{p, rand.Text()}
	_, err := tx.Exec("UPDATE people SET link_hash = ? WHERE id = ?", hash(link.Token), p.ID)
	return link, err
}

func add(tx *sql.Tx, p *Person) error {
	return tx.QueryRow("INSERT INTO people (role, name, email, number) VALUES (?, ?, ?, ?) RETURNING id", p.Role, p.Name, p.Email, p.Number).Scan(&p.ID)
}

// OwnersLink makes the teacher or the player if need be, and gives that person a new link. Browsers stay signed in.
func (s *Store) OwnersLink(role Role, name string) (link Link, err error) {
	err = s.change(func(tx *sql.Tx) error {
		p, err := first(list(tx, personFields, personColumns+"WHERE role = ?", role))
		if errors.Is(err, ErrNotFound) {
			p = Person{Role: role, Name: name}
			err = add(tx, &p)
		}
		if err == nil {
			link, err = newLink(tx, p)
		}
		return err
	})
	return link, err
}

// Students returns the roster, by name.
func (s *Store) Students() ([]Person, error) {
	return list(s.db, personFields, personColumns+"WHERE role = ? AND link_hash IS NOT NULL ORDER BY name COLLATE NOCASE, id", Student)
}

// Person returns one by number, even if removed.
func (s *Store) Person(id int64) (Person, error) {
	return first(list(s.db, personFields, personColumns+"WHERE id = ?", id))
}

// isSame goes by the surest thing that both have.
func (p Person) isSame(other Person) bool {
	switch {
	case p.Number != "" && other.Number != "":
		return strings.EqualFold(p.Number, other.Number)
	case p.Email != "" && other.Email != "":
		return strings.EqualFold(p.Email, other.Email)
	}
	return strings.EqualFold(p.Name, other.Name)
}

// Enrol adds the students who are not on the roster, and returns their links. The others keep theirs, and get their
// details brought up to date. One who was removed gets the old work back.
func (s *Store) Enrol(students []Person) (links []Link, err error) {
	err = s.change(func(tx *sql.Tx) error {
		known, err := list(tx, personFields, personColumns+"WHERE role = ?", Student)
		if err != nil {
			return err
		}
		for _, p := range students {
			p.Role = Student
			needsLink := true
			if i := slices.IndexFunc(known, p.isSame); i < 0 {
				err = add(tx, &p)
			} else {
				p.ID = known[i].ID
				known = slices.Delete(known, i, i+1)
				err = tx.QueryRow(`UPDATE people SET name = ?, email = coalesce(nullif(?, ''), email), number = coalesce(nullif(?, ''), number)
					WHERE id = ? RETURNING link_hash IS NULL`, p.Name, p.Email, p.Number, p.ID).Scan(&needsLink)
			}
			if err == nil && needsLink {
				links = append(links, Link{})
				links[len(links)-1], err = newLink(tx, p)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return links, err
}

// ReplaceLinks gives some people new links, and signs them out everywhere.
func (s *Store) ReplaceLinks(people []Person) (links []Link, err error) {
	err = s.change(func(tx *sql.Tx) error {
		for _, p := range people {
			link, linkErr := newLink(tx, p)
			_, err := tx.Exec("DELETE FROM sessions WHERE person = ?", p.ID)
			if err := errors.Join(linkErr, err); err != nil {
				return err
			}
			links = append(links, link)
		}
		return nil
	})
	return links, err
}

// Remove takes a student off the roster. The work stays.
func (s *Store) Remove(id int64) error {
	return s.change(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE people SET link_hash = NULL WHERE id = ?1; DELETE FROM sessions WHERE person = ?1", id)
		return err
	})
}

// ByLink returns the person whose link has a token.
func (s *Store) ByLink(token string) (Person, error) {
	return first(list(s.db, personFields, personColumns+"WHERE link_hash = ?", hash(token)))
}

// SignIn returns the token of a new session.
func (s *Store) SignIn(person int64) (token string, err error) {
	token = rand.Text()
	return token, s.change(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO sessions VALUES (?2, ?1, ?3); UPDATE people SET has_joined = 1 WHERE id = ?1;
			DELETE FROM sessions WHERE person = ?1 AND rowid NOT IN (SELECT rowid FROM sessions WHERE person = ?1 ORDER BY rowid DESC LIMIT ?4)`,
			person, hash(token), time.Now().Add(SessionLife).Unix(), maxSessions)
		return err
	})
}

// BySession returns the person who is signed in with a token.
func (s *Store) BySession(token string) (Person, error) {
	return first(list(s.db, personFields, personColumns+"WHERE id = (SELECT person FROM sessions WHERE hash = ? AND expires > ?)", hash(token), time.Now().Unix()))
}

// SignOut ends a session.
func (s *Store) SignOut(token string) error {
	_, err := s.db.Exec("DELETE FROM sessions WHERE hash = ?", hash(token))
	return err
}
