#include "tui/editor.h"

#include <string.h>

/* No pane shows more than this on either side of the cursor. */
enum { DRAWN_BYTES = 8 << 10, MAX_HISTORY = 500, MAX_REMEMBERED_BYTES = 64 << 10 };

Editor *editor_new(void)
{
    Editor *editor = g_new0(Editor, 1);
    editor->text = g_string_new(NULL);
    editor->history = g_ptr_array_new_with_free_func(g_free);
    return editor;
}

void editor_free(Editor *editor)
{
    g_string_free(editor->text, TRUE);
    g_ptr_array_unref(editor->history);
    g_free(editor->draft);
    g_free(editor->killed);
    g_free(editor);
}

void editor_insert(Editor *editor, const char *text)
{
    g_string_insert(editor->text, (gssize)editor->cursor, text);
    editor->cursor += strlen(text);
}

static void show(Editor *editor, const char *text)
{
    g_string_assign(editor->text, text);
    editor->cursor = editor->text->len;
}

void editor_set(Editor *editor, const char *text)
{
    show(editor, text);
    editor->recalled = editor->history->len;
}

void editor_remember(Editor *editor, const char *entry)
{
    GPtrArray *history = editor->history;
    if (!*entry || strlen(entry) > MAX_REMEMBERED_BYTES ||
        (history->len && g_str_equal(history->pdata[history->len - 1], entry)))
        return;
    gboolean recalling = editor->recalled < history->len;
    if (history->len == MAX_HISTORY)
        g_ptr_array_remove_index(history, 0);
    g_ptr_array_add(history, g_strdup(entry));
    if (!recalling)
        editor->recalled = history->len;
}

static gunichar char_at(const Editor *editor, gsize at)
{
    return g_utf8_get_char(editor->text->str + at);
}

/* These two step over a character together with its combining marks. */
static gsize before(const Editor *editor, gsize at)
{
    while (at > 0) {
        at = (gsize)(g_utf8_prev_char(editor->text->str + at) - editor->text->str);
        if (char_width(char_at(editor, at)) > 0)
            break;
    }
    return at;
}

static gsize after(const Editor *editor, gsize at)
{
    while (at < editor->text->len) {
        at = (gsize)(g_utf8_next_char(editor->text->str + at) - editor->text->str);
        if (char_width(char_at(editor, at)) > 0)
            break;
    }
    return at;
}

static gboolean in_word(const Editor *editor, gsize at, gboolean up_to_space)
{
    gunichar character = char_at(editor, at);
    return up_to_space ? !g_unichar_isspace(character)
                       : g_unichar_isalnum(character) || character == '_';
}

static gsize word_start(const Editor *editor, gboolean up_to_space)
{
    gsize at = editor->cursor;
    while (at > 0 && !in_word(editor, before(editor, at), up_to_space))
        at = before(editor, at);
    while (at > 0 && in_word(editor, before(editor, at), up_to_space))
        at = before(editor, at);
    return at;
}

static gsize word_end(const Editor *editor)
{
    gsize at = editor->cursor;
    while (at < editor->text->len && !in_word(editor, at, FALSE))
        at = after(editor, at);
    while (at < editor->text->len && in_word(editor, at, FALSE))
        at = after(editor, at);
    return at;
}

static gsize line_start(const Editor *editor, gsize at)
{
    while (at > 0 && editor->text->str[at - 1] != '\n')
        at--;
    return at;
}

static gsize line_end(const Editor *editor, gsize at)
{
    return at + strcspn(editor->text->str + at, "\n");
}

static void erase_to(Editor *editor, gsize other, gboolean keep)
{
    gsize start = MIN(editor->cursor, other);
    gsize length = MAX(editor->cursor, other) - start;
    if (keep && length) {
        g_free(editor->killed);
        editor->killed = g_strndup(editor->text->str + start, length);
    }
    g_string_erase(editor->text, (gssize)start, (gssize)length);
    editor->cursor = start;
}

static void recall(Editor *editor, guint entry)
{
    guint count = editor->history->len;
    if (entry > count)
        return;
    if (editor->recalled >= count) {
        g_free(editor->draft);
        editor->draft = g_strdup(editor->text->str);
    }
    editor->recalled = entry;
    show(editor, entry < count ? editor->history->pdata[entry] : editor->draft);
}

/* Up and Down move between lines, and past the first or last line through the history. */
static void move_vertically(Editor *editor, gboolean up)
{
    gsize start = line_start(editor, editor->cursor);
    gsize end = line_end(editor, editor->cursor);
    if (up ? start == 0 : end == editor->text->len) {
        recall(editor, up ? editor->recalled - 1 : editor->recalled + 1);
        return;
    }
    gsize at = up ? line_start(editor, start - 1) : end + 1;
    gsize limit = line_end(editor, at);
    for (gsize column = start; column < editor->cursor && at < limit;
         column = after(editor, column))
        at = MIN(after(editor, at), limit);
    editor->cursor = at;
}

static void transpose(Editor *editor)
{
    gsize middle = editor->cursor;
    if (middle == line_end(editor, middle))
        middle = before(editor, middle);
    gsize start = before(editor, middle);
    gsize end = after(editor, middle);
    g_autofree char *first = g_strndup(editor->text->str + start, middle - start);
    g_string_erase(editor->text, (gssize)start, (gssize)(middle - start));
    editor->cursor = end - (middle - start);
    editor_insert(editor, first);
}

static gboolean handle_with_alt(Editor *editor, gunichar code)
{
    if (code == 'b' || code == INPUT_LEFT)
        editor->cursor = word_start(editor, FALSE);
    else if (code == 'f' || code == INPUT_RIGHT)
        editor->cursor = word_end(editor);
    else if (code == 'd')
        erase_to(editor, word_end(editor), TRUE);
    else if (code == INPUT_BACKSPACE)
        erase_to(editor, word_start(editor, FALSE), TRUE);
    else if (code == INPUT_ENTER)
        editor_insert(editor, "\n");
    else
        return FALSE;
    return TRUE;
}

static gboolean handle_motion(Editor *editor, gunichar code)
{
    if (code == INPUT_LEFT || code == CTRL_KEY('b'))
        editor->cursor = before(editor, editor->cursor);
    else if (code == INPUT_RIGHT || code == CTRL_KEY('f'))
        editor->cursor = after(editor, editor->cursor);
    else if (code == INPUT_HOME || code == CTRL_KEY('a'))
        editor->cursor = line_start(editor, editor->cursor);
    else if (code == INPUT_END || code == CTRL_KEY('e'))
        editor->cursor = line_end(editor, editor->cursor);
    else if (code == INPUT_UP || code == INPUT_DOWN)
        move_vertically(editor, code == INPUT_UP);
    else
        return FALSE;
    return TRUE;
}

gboolean editor_handle(Editor *editor, const Input *input)
{
    gunichar code = input->code;
    gsize cursor = editor->cursor;
    char typed[8] = {0};
    if (input->alt)
        return handle_with_alt(editor, code);
    if (code == INPUT_BACKSPACE)
        erase_to(editor, before(editor, cursor), FALSE);
    else if (code == INPUT_DELETE || code == CTRL_KEY('d'))
        erase_to(editor, after(editor, cursor), FALSE);
    else if (code == CTRL_KEY('k'))
        erase_to(editor, MAX(line_end(editor, cursor), after(editor, cursor)), TRUE);
    else if (code == CTRL_KEY('u'))
        erase_to(editor, line_start(editor, cursor), TRUE);
    else if (code == CTRL_KEY('w'))
        erase_to(editor, word_start(editor, TRUE), TRUE);
    else if (code == CTRL_KEY('y'))
        editor_insert(editor, editor->killed ? editor->killed : "");
    else if (code == CTRL_KEY('t'))
        transpose(editor);
    else if (code >= ' ' && code < INPUT_UP && g_unichar_to_utf8(code, typed))
        editor_insert(editor, typed);
    else
        return handle_motion(editor, code);
    return TRUE;
}

static Line *continuation(Text *text, int indent)
{
    Line *line = text_add_line(text);
    line_fill(line, STYLE_PLAIN, " ", indent);
    return line;
}

void editor_draw(const Editor *editor, Text *text, const Line *prompt, int width, int *cursor_line,
                 int *cursor_column)
{
    const char *all = editor->text->str;
    const char *cursor = all + editor->cursor;
    /* In steps, so that the lines do not wrap anew with each key. */
    gsize skipped =
        editor->cursor / DRAWN_BYTES < 2 ? 0 : (editor->cursor / DRAWN_BYTES - 1) * DRAWN_BYTES;
    const char *at = skipped ? g_utf8_find_next_char(all + skipped, NULL) : all;
    Line *line = text_add_line(text);
    line_add_line(line, prompt);

    for (;; at = g_utf8_next_char(at)) {
        char character[8] = {0};
        g_unichar_to_utf8(*at && *at != '\n' ? g_utf8_get_char(at) : ' ', character);
        int cells = g_ascii_isprint(*character) ? 1 : string_width(character);
        if (line->width + cells > width)
            line = continuation(text, prompt->width);
        if (at == cursor) {
            *cursor_line = (int)text->len - 1;
            *cursor_column = line->width;
        }
        if (!*at || at - cursor > DRAWN_BYTES)
            return;
        if (*at == '\n')
            line = continuation(text, prompt->width);
        else
            line_add(line, STYLE_PLAIN, character);
    }
}
