-- A database as version 1 of the schema has it. This file never changes.
PRAGMA user_version = 1;
CREATE TABLE people (id INTEGER PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL, email TEXT NOT NULL DEFAULT '', number TEXT NOT NULL DEFAULT '', link_hash BLOB UNIQUE, has_joined INTEGER NOT NULL DEFAULT 0) STRICT;
CREATE TABLE sessions (hash BLOB PRIMARY KEY, person INTEGER NOT NULL REFERENCES people, expires INTEGER NOT NULL) STRICT;
CREATE TABLE drafts (person INTEGER NOT NULL REFERENCES people, exercise TEXT NOT NULL, revision INTEGER NOT NULL, files TEXT NOT NULL, PRIMARY KEY (person, exercise)) STRICT;
CREATE TABLE submissions (id INTEGER PRIMARY KEY, person INTEGER NOT NULL REFERENCES people, exercise TEXT NOT NULL, nonce TEXT NOT NULL, made INTEGER NOT NULL, wanted INTEGER NOT NULL DEFAULT 1, graded INTEGER NOT NULL DEFAULT 0, verdict TEXT NOT NULL DEFAULT '', failure TEXT NOT NULL DEFAULT '', score REAL, out_of REAL NOT NULL DEFAULT 0, UNIQUE (person, exercise, nonce)) STRICT;
CREATE TABLE contents (submission INTEGER PRIMARY KEY REFERENCES submissions, files TEXT NOT NULL, result TEXT) STRICT;
CREATE TABLE timelines (submission INTEGER NOT NULL REFERENCES submissions, position INTEGER NOT NULL, page BLOB NOT NULL, PRIMARY KEY (submission, position)) STRICT;
CREATE TABLE schedules (exercise TEXT NOT NULL, person INTEGER NOT NULL, opens INTEGER NOT NULL, closes INTEGER NOT NULL, attempts INTEGER NOT NULL, PRIMARY KEY (exercise, person)) STRICT;
INSERT INTO people VALUES (2, 'student', 'Zoë', 'zoe@example.org', '007', x'b1b1bdb480c61d075300d9bff7d9cb69cf31695ea048e478facadf426e8d0fb0', 1);
INSERT INTO sessions VALUES (x'3f3af1ecebbd1410ab417ec0d27bbfcb5d340e177ae159b59fc8626c2dfd9175', 2, 99999999999);
INSERT INTO drafts VALUES (2, 'ring', 3, '{"a.c":"draft"}');
INSERT INTO submissions VALUES (1, 2, 'ring', 'a', 15, 1, 1, 'deadlock', 'two ranks', 2.5, 10), (2, 2, 'ring', 'b', 16, 1, 0, '', '', NULL, 0);
INSERT INTO contents VALUES (1, '{"a.c":"sent"}', '{"Verdict":"deadlock","Cases":[{"Name":"two ranks","Points":10,"Verdict":"deadlock","Part":0.25,"Feedback":{"Message":"all wait"}}]}'), (2, '{"a.c":"again"}', NULL);
INSERT INTO timelines VALUES (1, 0, x'3c703e');
INSERT INTO schedules VALUES ('ring', 0, 10, 20, 3), ('ring', 2, 0, 30, 1);
