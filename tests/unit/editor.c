#include "unit/suites.h"

#include "tui/editor.h"

/* Control characters are keys; < > ^ and _ are the arrows; ~ holds Alt for the next key. */
static void press(Editor *editor, const char *keys)
{
    static const char arrows[] = "^_<>";
    for (gboolean alt = FALSE; *keys; keys = g_utf8_next_char(keys)) {
        const char *arrow = strchr(arrows, *keys);
        Input input = {.code =
                           arrow ? INPUT_UP + (gunichar)(arrow - arrows) : g_utf8_get_char(keys),
                       .alt = alt};
        alt = *keys == '~';
        if (!alt)
            editor_handle(editor, &input);
    }
}

static void test_keys(void)
{
    static const char *const cases[][2] = {
        {"ac<b", "abc"},
        {"bc\001a\005d", "abcd"},
        {"one two\027\001\031 ", "two one "},
        {"one two~b\013", "one "},
        {"one two\001~d", " two"},
        {"ab\024", "ba"},
        {"xe\xcc\x81漢\177\177", "x"},
        {"ab~\rcd^X_Y", "abX\ncdY"},
        {"a~\rbc\025", "a\n"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Editor) editor = editor_new();
        press(editor, cases[i][0]);
        g_assert_cmpstr(editor->text->str, ==, cases[i][1]);
    }
}

static void test_history_keeps_the_draft(void)
{
    g_autoptr(Editor) editor = editor_new();
    editor_remember(editor, "first");
    editor_remember(editor, "second");
    press(editor, "draft^^^");
    g_assert_cmpstr(editor->text->str, ==, "first");
    press(editor, "___");
    g_assert_cmpstr(editor->text->str, ==, "draft");
}

static void test_random_keys(void)
{
    static const char *const keys[] = {"a",    "漢",   "\xcc\x81", " ",    "<",    ">",    "^",
                                       "_",    "~\r",  "~b",       "~f",   "~d",   "\001", "\005",
                                       "\013", "\024", "\025",     "\027", "\031", "\177", "\004"};
    enum { WIDTH = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Line) prompt = line_new();
    line_add(prompt, STYLE_PLAIN, "A> ");
    g_autoptr(Editor) editor = editor_new();
    editor_remember(editor, "two\nlines");
    for (int round = 0; round < 20000; round++) {
        press(editor, keys[g_rand_int_range(random, 0, G_N_ELEMENTS(keys))]);
        g_assert_true(g_utf8_validate(editor->text->str, (gssize)editor->cursor, NULL));
        g_assert_true(g_utf8_validate(editor->text->str, -1, NULL));
        g_autoptr(Text) text = text_new();
        int line = -1;
        int column = -1;
        editor_draw(editor, text, prompt, WIDTH, &line, &column);
        g_assert_true(line >= 0 && line < (int)text->len && column >= 0 && column <= WIDTH);
    }
}

void add_editor_tests(void)
{
    g_test_add_func("/editor/keys", test_keys);
    g_test_add_func("/editor/history", test_history_keeps_the_draft);
    g_test_add_func("/editor/random-keys", test_random_keys);
}
