-- Every `record` and `event` column holds JSON.

CREATE TABLE runs (
    id     TEXT PRIMARY KEY,
    -- Rises each time a run is taken up, so the highest is the latest.
    turn   INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;

CREATE TABLE phases (
    run      TEXT NOT NULL REFERENCES runs (id),
    position INTEGER NOT NULL,
    path     TEXT NOT NULL,
    record   TEXT NOT NULL,
    PRIMARY KEY (run, position)
) STRICT;
CREATE INDEX phases_by_path ON phases (path);

CREATE TABLE plans (
    run      TEXT NOT NULL REFERENCES runs (id),
    position INTEGER NOT NULL,
    path     TEXT NOT NULL,
    record   TEXT NOT NULL,
    PRIMARY KEY (run, position)
) STRICT;
CREATE INDEX plans_by_path ON plans (path);

CREATE TABLE events (
    id    INTEGER PRIMARY KEY,
    run   TEXT NOT NULL REFERENCES runs (id),
    at    TEXT NOT NULL,
    event TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_run ON events (run, id);

CREATE TABLE sessions (
    handle  TEXT PRIMARY KEY,
    -- What the session is for, such as the architect or one ticket.
    subject TEXT NOT NULL,
    record  TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_by_subject ON sessions (subject);
