#include "unit/suites.h"

#include "lab/variables.h"
#include "model/script.h"

/* The instructions as they would be typed, with ¶ between them. */
static char *split(const char *text, Dialect dialect, ScriptTail *tail)
{
    Splitter splitter = splitter_new(dialect);
    g_autoptr(GPtrArray) instructions = script_split(&splitter, text, 1, tail);
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = instructions->pdata[i];
        g_autofree char *spelled = instruction_spell(instruction, instruction->text);
        g_string_append_printf(joined, "%s%s", i ? "¶" : "", spelled);
    }
    return g_string_free(joined, FALSE);
}

static void test_splitting(void)
{
    static const struct {
        Dialect dialect;
        const char *text;
        const char *expected;
    } cases[] = {
        {DIALECT_POSTGRES, "a; b;;\n", "a;¶b;"},
        {DIALECT_POSTGRES, "a ';''' \";\"; b", "a ';''' \";\";¶b;"},
        {DIALECT_POSTGRES, "a '\\'; b E'\\';'; c", "a '\\';¶b E'\\';';¶c;"},
        {DIALECT_POSTGRES, "a $x$ $$; $x$ $1; b$c$; d", "a $x$ $$; $x$ $1;¶b$c$;¶d;"},
        {DIALECT_POSTGRES, "/* /* ; */ ; */ a -- ;\n; -- b", "a;"},
        {DIALECT_POSTGRES, "CREATE RULE r DO (a; b); c", "CREATE RULE r DO (a; b);¶c;"},
        {DIALECT_POSTGRES, "BEGIN; CREATE FUNCTION f() BEGIN ATOMIC a; END; END",
         "BEGIN;¶CREATE FUNCTION f() BEGIN ATOMIC a; END;¶END;"},
        {DIALECT_POSTGRES, "a # b; c", "a # b;¶c;"},
        {DIALECT_MYSQL, "a '\\';' `;` # ;\n; b", "a '\\';' `;`;¶b;"},
        {DIALECT_MYSQL, "a 1--1; b -- ;\n;", "a 1--1;¶b;"},
        {DIALECT_MYSQL, "/*!50000 a */; /* b */", "/*!50000 a */;"},
        {DIALECT_MYSQL, "delimiter $$\na; END$$\nDELIMITER ;\nb;", "a; END;¶b;"},
        {DIALECT_MARIADB, "a\\G b \\gset\nc \\emit", "a\\G¶b \\gset¶c \\emit"},
        {DIALECT_POSTGRES, "\\if :a = '\\x'; -- why\n\\retry \\endif",
         "\\if :a = '\\x'¶\\retry¶\\endif"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        ScriptTail tail;
        g_autofree char *actual = split(cases[i].text, cases[i].dialect, &tail);
        g_assert_cmpstr(actual, ==, cases[i].expected);
        g_assert_cmpstr(tail.unclosed, ==, "");
    }
}

static void test_unfinished(void)
{
    ScriptTail tail;
    g_free(split("a;\nb $f$\n;", DIALECT_POSTGRES, &tail));
    g_assert_true(tail.unfinished);
    g_assert_cmpstr(tail.unclosed, ==, "$f$");
    g_assert_cmpint(tail.unclosed_line, ==, 2);
    g_free(split("a; b", DIALECT_MYSQL, &tail));
    g_assert_true(tail.unfinished);
    g_free(split("a; -- b", DIALECT_MYSQL, &tail));
    g_assert_false(tail.unfinished);
}

/* Whatever a quote or a comment holds, the statements around it come back whole. */
static void test_statements_survive_any_content(void)
{
    static const char *const pieces[] = {";", "--", "/", "$$",   "\n", "é",
                                         " ", "#",  "(", "\\G ", "`"};
    static const char *const quotes[][2] = {{"'", "'"}, {"\"", "\""}, {"/* ", " */ 1"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
            const char *const *quote = quotes[g_rand_int_range(random, 0, G_N_ELEMENTS(quotes))];
            gsize start = text->len;
            g_string_append_printf(text, "SELECT %s", quote[0]);
            for (int n = g_rand_int_range(random, 0, 6); n > 0; n--)
                g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
            g_string_append_printf(text, "%s;", quote[1]);
            g_string_append_printf(expected, "%s%s", start ? "¶" : "", text->str + start);
        }
        ScriptTail tail;
        g_autofree char *actual = split(text->str, (Dialect)(round % DIALECT_COUNT), &tail);
        g_assert_cmpstr(actual, ==, expected->str);
    }
}

static char *spell_n(const char *name, G_GNUC_UNUSED gpointer data)
{
    return g_str_equal(name, "n") ? g_strdup("7") : NULL;
}

static void test_variables(void)
{
    g_autofree char *filled = variables_fill(":n, :'n', (:n)::n, a[1:n], ':n', :m, @x:=:n -- :n",
                                             DIALECT_POSTGRES, spell_n, NULL);
    g_assert_cmpstr(filled, ==, "7, 7, (7)::n, a[1:n], ':n', :m, @x:=7 -- :n");
}

void add_script_tests(void)
{
    g_test_add_func("/script/splitting", test_splitting);
    g_test_add_func("/script/unfinished", test_unfinished);
    g_test_add_func("/script/any-content", test_statements_survive_any_content);
    g_test_add_func("/script/variables", test_variables);
}
