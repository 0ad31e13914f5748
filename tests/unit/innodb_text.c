#include "unit/suites.h"

#include "model/innodb_text.h"

static const char STATUS[] =
    "---TRANSACTION 31, ACTIVE 1 sec inserting\n"
    "LOCK WAIT 2 lock struct(s), heap size 1128, 1 row lock(s)\n"
    "MariaDB thread id 7, OS thread handle 1, query id 9 localhost lab Update\n"
    "INSERT INTO `a``b` VALUES (40)\n"
    "------- TRX HAS BEEN WAITING 1500 us FOR THIS LOCK TO BE GRANTED:\n"
    "RECORD LOCKS space id 0 page no 3 n bits 8 index by name of table `lab`.`a``b` trx id 31 "
    "lock_mode X insert intention waiting\n"
    "Record lock, heap no 1 PHYSICAL RECORD: n_fields 1; compact format; info bits 0\n"
    " 0: len 8; hex 73757072656d756d; asc supremum;;\n"
    "---TRANSACTION (0x7f00), ACTIVE 2 sec\n"
    "MariaDB thread id 6, OS thread handle 2, query id 8 localhost lab User sleep\n"
    "SELECT SLEEP(9), '\nLOCK WAIT'\n"
    "TABLE LOCK table `lab`.`a``b` trx id 0 lock mode IS\n"
    "RECORD LOCKS space id 0 page no 3 n bits 8 index by name of table `lab`.`a``b` trx id 0 "
    "lock mode S\n"
    "Record lock, heap no 1 PHYSICAL RECORD: n_fields 1; compact format; info bits 0\n"
    " 0: len 8; hex 73757072656d756d; asc supremum;;\n"
    "Record lock, heap no 2 PHYSICAL RECORD: n_fields 2; compact format; info bits 0\n"
    " 0: SQL NULL;\n"
    " 1: len 4; hex 8000000a; asc     ;;\n";

static void test_status(void)
{
    g_autoptr(InnodbText) status = innodb_text_parse(STATUS);
    g_assert_cmpuint(status->transactions->len, ==, 2);
    const InnodbTransaction *inserter = status->transactions->pdata[0];
    const InnodbTransaction *reader = status->transactions->pdata[1];
    g_assert_cmpint(inserter->thread, ==, 7);
    g_assert_true(inserter->waiting);
    g_assert_false(reader->waiting);

    const InnodbLock *wanted = innodb_wanted_lock(inserter);
    g_assert_cmpstr(wanted->table, ==, "a`b");
    g_assert_cmpstr(wanted->index, ==, "by name");
    g_assert_cmpuint(reader->locks->len, ==, 3);
    g_assert_false(innodb_lock_blocks(reader->locks->pdata[0], wanted));
    g_assert_true(innodb_lock_blocks(reader->locks->pdata[1], wanted));
    g_assert_false(innodb_lock_blocks(reader->locks->pdata[2], wanted));

    const InnodbLock *row = reader->locks->pdata[2];
    g_assert_cmpint(row->kind, ==, LOCK_NEXT_KEY);
    g_assert_null(row->fields->pdata[0]);
    g_assert_cmpstr(row->fields->pdata[1], ==, "8000000a");
}

static void test_any_cut_is_read(void)
{
    guint previous = 0;
    for (gsize length = 0; length < sizeof STATUS; length++) {
        g_autofree char *start = g_strndup(STATUS, length);
        g_autoptr(InnodbText) status = innodb_text_parse(start);
        g_assert_cmpuint(status->transactions->len, >=, previous);
        previous = status->transactions->len;
    }
}

static void test_fields(void)
{
    static const struct {
        const char *hex;
        FieldType type;
        const char *value;
    } cases[] = {
        {"8000000a", FIELD_SIGNED, "10"},
        {"7ffffffb", FIELD_SIGNED, "-5"},
        {"0000000000000000", FIELD_SIGNED, "-9223372036854775808"},
        {"8000000a", FIELD_UNSIGNED, "2147483658"},
        {"c3a92020", FIELD_TEXT, "'é'"},
        {"6f2772", FIELD_TEXT, "'o''r'"},
        {"8fd622", FIELD_DATE, "'2027-01-02'"},
        {"00ff", FIELD_OPAQUE, "0x00ff"},
        {NULL, FIELD_SIGNED, "NULL"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *value = innodb_field_decode(cases[i].hex, cases[i].type);
        g_assert_cmpstr(value, ==, cases[i].value);
    }
}

void add_innodb_text_tests(void)
{
    g_test_add_func("/innodb-text/status", test_status);
    g_test_add_func("/innodb-text/any-cut", test_any_cut_is_read);
    g_test_add_func("/innodb-text/fields", test_fields);
}
