-- The store's first version. File N.sql takes a store from version N - 1 to N.
-- A released file never changes: add the next one.

-- A lesson is a built-in lesson's id, or the absolute path of a file. Times are Unix seconds.
CREATE TABLE progress (
    lesson       TEXT    NOT NULL,
    engine       TEXT    NOT NULL,
    scene        TEXT    NOT NULL, -- where the learner last was
    step         INTEGER NOT NULL, -- how many of that scene's steps were done
    updated_at   INTEGER NOT NULL,
    completed_at INTEGER,
    PRIMARY KEY (lesson, engine)
);

-- Every answer that was given, second tries too.
CREATE TABLE predictions (
    id          INTEGER PRIMARY KEY,
    lesson      TEXT    NOT NULL,
    engine      TEXT    NOT NULL,
    scene       TEXT    NOT NULL,
    step        INTEGER NOT NULL,
    question    TEXT    NOT NULL,
    answer      TEXT    NOT NULL,
    correct     INTEGER NOT NULL,
    answered_at INTEGER NOT NULL
);
CREATE INDEX predictions_by_lesson ON predictions (lesson);

CREATE TABLE reports (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    happened_at INTEGER NOT NULL, -- if it was imported: its log's clock taken as UTC, or 0
    engine      TEXT    NOT NULL,
    -- What a list needs comes before the long columns, so that it does not read past them.
    summary     TEXT    NOT NULL, -- one line
    shape       TEXT    NOT NULL, -- equal for the repeats of one deadlock
    identity    TEXT UNIQUE,      -- a hash that every copy of it has, if it was imported
    source      TEXT,
    graph       TEXT    NOT NULL, -- JSON: parties, locks and waits
    text        TEXT    NOT NULL, -- the server's own report
    timeline    TEXT              -- a lesson that leads to it, if it happened in locklab
);
