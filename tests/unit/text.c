#include "unit/suites.h"

#include "model/table.h"
#include "support/program.h"

static void test_control_characters(void)
{
    g_autofree char *shown = string_printable("a\033[2J\rb\xc2\x9b\xff\n\xe2\x80\xae\xe2\x80\xacx");
    g_assert_cmpstr(shown, ==, "a^[[2J^Mb��\n��x");
}

static char *without_spaces(const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    return g_strjoinv("", words);
}

static void test_wrapping_fits_and_loses_nothing(void)
{
    static const char *const pieces[] = {
        "a", "word", " ", "  ", "漢字", "e\xcc\x81", "unbreakable_name"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) words = g_string_new(NULL);
        for (int n = g_rand_int_range(random, 0, 30); n > 0; n--)
            g_string_append(words, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        int width = g_rand_int_range(random, 4, 40);
        g_autoptr(Text) text = text_new();
        text_add_string(text, STYLE_PLAIN, words->str, width, g_rand_int_range(random, 0, 9));
        for (guint i = 0; i < text->len; i++)
            g_assert_cmpint(string_width(((Line *)text->pdata[i])->chars->str), <=, width);
        g_autofree char *wrapped = text_to_string(text);
        g_autofree char *before = without_spaces(words->str);
        g_autofree char *after = without_spaces(wrapped);
        g_assert_cmpstr(after, ==, before);

        g_autoptr(Line) cut = line_new();
        line_add_cut(cut, STYLE_PLAIN, words->str, width);
        g_assert_cmpint(cut->width, <=, width);
        g_assert_cmpint(cut->width, ==, string_width(cut->chars->str));
    }
}

static char *draw_table(guint count, int width)
{
    g_autoptr(Result) result = result_new();
    result_add_set(result);
    result_add_column(result, "name", COLUMN_TEXT);
    result_add_column(result, "count", COLUMN_NUMBER);
    for (guint i = 0; i < count; i++) {
        if (!result_add_row(result))
            continue;
        result_add_cell(result, i % 2 ? NULL : "漢字x", strlen("漢字x"));
        result_add_cell(result, "12", 2);
    }
    g_autoptr(Text) text = text_new();
    table_draw(text, result_rows(result), FALSE, width);
    return text_to_string(text);
}

static void test_tables(void)
{
    g_autofree char *grid = draw_table(2, 80);
    g_assert_cmpstr(grid, ==, " name  │ count\n 漢字x │    12\n NULL  │    12\n");
    g_autofree char *narrow = draw_table(1, 13);
    g_assert_cmpstr(narrow, ==, "── row 1 ──\n name: 漢字x\ncount: 12\n");
    g_autofree char *cut = draw_table(RESULT_MAX_ROWS + 1, 80);
    assert_contains(cut, "(cut: the first 1000 of 1001 rows are shown)");
}

void add_text_tests(void)
{
    g_test_add_func("/text/control-characters", test_control_characters);
    g_test_add_func("/text/wrapping", test_wrapping_fits_and_loses_nothing);
    g_test_add_func("/text/tables", test_tables);
}
