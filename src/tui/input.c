#include "tui/input.h"

#include <curses.h>
#include <string.h>

#define PASTE_END_START "\033[201"

enum { CODE_PASTE_START = KEY_MAX + 2000, CODE_PASTE_END, KEPT_PAST_LIMIT = 64 };

struct InputReader {
    GString *paste;
    gboolean pasting;
    gboolean after_return;
};

InputReader *input_reader_new(void)
{
    static const struct {
        const char *sequence;
        int code;
    } sequences[] = {
        {"\033[200~", CODE_PASTE_START},
        {PASTE_END_START "~", CODE_PASTE_END},
        /* Terminals send these whatever their description says. */
        {"\033[A", KEY_UP},
        {"\033[B", KEY_DOWN},
        {"\033[C", KEY_RIGHT},
        {"\033[D", KEY_LEFT},
        {"\033[H", KEY_HOME},
        {"\033[F", KEY_END},
        {"\033[1~", KEY_HOME},
        {"\033[4~", KEY_END},
        {"\033[3~", KEY_DC},
        {"\033[5~", KEY_PPAGE},
        {"\033[6~", KEY_NPAGE},
        {"\033[Z", KEY_BTAB},
        {"\033[1;5D", KEY_SLEFT},
        {"\033[1;5C", KEY_SRIGHT},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(sequences); i++) {
        define_key(sequences[i].sequence, 0);
        define_key(sequences[i].sequence, sequences[i].code);
    }
    InputReader *reader = g_new0(InputReader, 1);
    reader->paste = g_string_new(NULL);
    return reader;
}

void input_reader_free(InputReader *reader)
{
    g_string_free(reader->paste, TRUE);
    g_free(reader);
}

static gboolean read_mouse(Input *input)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return FALSE;
    *input = (Input){.code = INPUT_CLICK, .x = event.x, .y = event.y};
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        input->code = event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN;
    return input->code != INPUT_CLICK || event.bstate & BUTTON1_PRESSED;
}

static gboolean read_function_key(wint_t key, Input *input)
{
    static const struct {
        wint_t key;
        Input input;
    } keys[] = {
        {KEY_UP, {.code = INPUT_UP}},
        {KEY_DOWN, {.code = INPUT_DOWN}},
        {KEY_LEFT, {.code = INPUT_LEFT}},
        {KEY_RIGHT, {.code = INPUT_RIGHT}},
        {KEY_HOME, {.code = INPUT_HOME}},
        {KEY_END, {.code = INPUT_END}},
        {KEY_DC, {.code = INPUT_DELETE}},
        {KEY_BACKSPACE, {.code = INPUT_BACKSPACE}},
        {KEY_PPAGE, {.code = INPUT_PAGE_UP}},
        {KEY_NPAGE, {.code = INPUT_PAGE_DOWN}},
        {KEY_BTAB, {.code = INPUT_BACK_TAB}},
        {KEY_ENTER, {.code = INPUT_ENTER}},
        {KEY_SLEFT, {.code = 'b', .alt = TRUE}},
        {KEY_SRIGHT, {.code = 'f', .alt = TRUE}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].key == key) {
            *input = keys[i].input;
            return TRUE;
        }
    }
    return key == KEY_MOUSE && read_mouse(input);
}

static gunichar plain_code(wint_t character)
{
    if (character == '\n')
        return INPUT_ENTER;
    return character == CTRL_KEY('h') ? INPUT_BACKSPACE : character;
}

/* Alt sends an escape before the key. So does a key that ncurses does not know, which must not
 * end up in a statement. */
static gboolean read_after_escape(Input *input)
{
    wint_t next;
    int kind = get_wch(&next);
    if (kind == ERR || (kind == OK && next == INPUT_ESCAPE)) {
        *input = (Input){.code = INPUT_ESCAPE};
        return TRUE;
    }
    if (kind == OK && next == '[') {
        while (get_wch(&next) == OK && next < '@')
            continue;
        return FALSE;
    }
    *input = (Input){.code = plain_code(next)};
    gboolean known = kind == OK || read_function_key(next, input);
    input->alt = TRUE;
    return known;
}

/* Returns whether the paste is whole. */
static gboolean add_to_paste(InputReader *reader, int kind, wint_t character, Input *input)
{
    /* Over a slow line the closing mark can come in pieces, which ncurses passes on as text. */
    gboolean ends_in_pieces = kind == OK && character == '~' &&
                              g_str_equal(reader->paste->str + reader->paste->len -
                                              MIN(reader->paste->len, strlen(PASTE_END_START)),
                                          PASTE_END_START);
    if (ends_in_pieces)
        g_string_truncate(reader->paste, reader->paste->len - strlen(PASTE_END_START));
    if (ends_in_pieces || (kind == KEY_CODE_YES && character == CODE_PASTE_END)) {
        reader->pasting = FALSE;
        *input = (Input){.code = reader->paste->len > INPUT_MAX_PASTE ? INPUT_PASTE_TOO_LARGE
                                                                      : INPUT_PASTE,
                         .text = reader->paste->str};
        return TRUE;
    }
    gboolean dropped = kind != OK || character == 0 || !g_unichar_validate(character) ||
                       (character == 0xfeff && !reader->paste->len) ||
                       (character == '\n' && reader->after_return);
    /* Past the limit only the last few characters matter. */
    if (reader->paste->len > INPUT_MAX_PASTE + 2 * KEPT_PAST_LIMIT)
        g_string_erase(reader->paste, INPUT_MAX_PASTE, KEPT_PAST_LIMIT);
    if (!dropped)
        g_string_append_unichar(reader->paste, character == '\r' ? '\n' : character);
    reader->after_return = character == '\r';
    return FALSE;
}

gboolean input_read(InputReader *reader, Input *input)
{
    wint_t character;
    for (int kind; (kind = get_wch(&character)) != ERR;) {
        gboolean whole = FALSE;
        if (reader->pasting) {
            whole = add_to_paste(reader, kind, character, input);
        } else if (kind == KEY_CODE_YES && character == CODE_PASTE_START) {
            reader->pasting = TRUE;
            g_string_truncate(reader->paste, 0);
        } else if (kind == KEY_CODE_YES) {
            whole = read_function_key(character, input);
        } else if (character == INPUT_ESCAPE) {
            whole = read_after_escape(input);
        } else {
            *input = (Input){.code = plain_code(character)};
            whole = g_unichar_validate(character);
        }
        if (whole)
            return TRUE;
    }
    return FALSE;
}
