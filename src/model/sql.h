/* Cuts SQL into tokens by each engine's rules for quotes and comments. It knows no grammar. */
#pragma once

#include "model/dialect.h"

typedef enum {
    TOKEN_END,
    TOKEN_SPACE,
    TOKEN_COMMENT,
    TOKEN_WORD,   /* a keyword, a name or a number */
    TOKEN_QUOTED, /* a string, a quoted name or a dollar-quoted body */
    TOKEN_SYMBOL, /* one character */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    const char *end;
    gboolean unclosed; /* the text ended inside this quote or comment */
} Token;

Token sql_token(const char *at, Dialect dialect);

/* Whether the token is this word, in any case. */
gboolean token_is(Token token, const char *word);

/* The statement on one line, without comments and with single spaces between its tokens. */
char *sql_flatten(const char *sql, Dialect dialect);

/* Whether any word outside quotes, or the first word, is in this list, which ends with NULL. */
gboolean sql_has_word(const char *sql, Dialect dialect, const char *const *words);
gboolean sql_starts_with(const char *sql, const char *const *words);

/* A string or a name without its quotes. Anything else comes back as it is. */
char *sql_unquote(const char *text);

/* The bare name of the first table that the statement changes, locks or reads. NULL if none. */
char *sql_target_table(const char *sql, Dialect dialect);
