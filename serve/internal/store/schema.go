package store

// migrations take the database from each version to the next, starting from an empty one. One that has been released
// never changes: add another, and a dump of the new version to testdata.
var migrations = []string{`
CREATE TABLE people (
	id         INTEGER PRIMARY KEY,
	role       TEXT NOT NULL,
	name       TEXT NOT NULL,
	email      TEXT NOT NULL DEFAULT '',
	number     TEXT NOT NULL DEFAULT '', -- as the roster has it
	link_hash  BLOB UNIQUE,              -- null once removed from the roster
	has_joined INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE sessions (
	hash    BLOB PRIMARY KEY,
	person  INTEGER NOT NULL REFERENCES people,
	expires INTEGER NOT NULL -- all times are in Unix seconds
) STRICT;

CREATE TABLE drafts (
	person   INTEGER NOT NULL REFERENCES people,
	exercise TEXT NOT NULL, -- the name of its folder
	revision INTEGER NOT NULL,
	files    TEXT NOT NULL, -- JSON: each text by its name
	PRIMARY KEY (person, exercise)
) STRICT;

CREATE TABLE submissions (
	id       INTEGER PRIMARY KEY,
	person   INTEGER NOT NULL REFERENCES people,
	exercise TEXT NOT NULL,
	nonce    TEXT NOT NULL, -- the page's, so that sending it again makes no second one
	made     INTEGER NOT NULL,
	wanted   INTEGER NOT NULL DEFAULT 1, -- counts the requests to grade it
	graded   INTEGER NOT NULL DEFAULT 0, -- the last of those that has been met
	verdict  TEXT NOT NULL DEFAULT '',
	failure  TEXT NOT NULL DEFAULT '', -- the first case that failed
	score    REAL,
	out_of   REAL NOT NULL DEFAULT 0,
	UNIQUE (person, exercise, nonce)
) STRICT;

-- The large parts lie apart, so that the gradebook reads few pages.
CREATE TABLE contents (
	submission INTEGER PRIMARY KEY REFERENCES submissions,
	files      TEXT NOT NULL,
	result     TEXT -- JSON: a grade.Result without its timelines
) STRICT;

CREATE TABLE timelines (
	submission INTEGER NOT NULL REFERENCES submissions,
	position   INTEGER NOT NULL, -- of the case
	page       BLOB NOT NULL,
	PRIMARY KEY (submission, position)
) STRICT;

-- Person 0 stands for the class. Any other row is an extension, whose attempts are added to the class's.
CREATE TABLE schedules (
	exercise TEXT NOT NULL,
	person   INTEGER NOT NULL,
	opens    INTEGER NOT NULL, -- 0 means no limit, in each of the three
	closes   INTEGER NOT NULL,
	attempts INTEGER NOT NULL,
	PRIMARY KEY (exercise, person)
) STRICT;
`}
