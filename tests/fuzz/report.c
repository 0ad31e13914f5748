/* A libFuzzer target for each report parser, chosen with -DFUZZ_FORMAT. See `make fuzz`. */
#include "report/excerpt.h"
#include "report/explanation.h"
#include "report/format.h"
#include "report/scanner.h"

#include <stdint.h>

#ifndef FUZZ_FORMAT
#define FUZZ_FORMAT POSTGRES_FORMAT
#endif

static gboolean use_report(Report *report, G_GNUC_UNUSED gpointer data,
                           G_GNUC_UNUSED GError **error)
{
    static GPtrArray *causes;
    if (!causes)
        causes = causes_load(SOURCE_FOLDER "/data", NULL);
    g_autoptr(Text) text = text_new();
    explanation_draw(text, report, causes_match(causes, report), NULL, 80);
    /* jansson gives nothing for text that is not UTF-8. */
    g_autoptr(json_t) json = report_to_json(report);
    g_assert_nonnull(json);
    g_assert_cmpuint(json_array_size(json_object_get(json, "transactions")), ==,
                     report->snapshot->parties->len);
    return TRUE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = g_strndup((const char *)data, size);
    if (!text || !*text)
        return 0;
    /* The parser alone first, because the scanner keeps most inputs from it. */
    g_auto(Excerpt) excerpt = excerpt_new(text, strlen(text), FUZZ_FORMAT.word);
    g_auto(Finding) finding = {0};
    FUZZ_FORMAT.parse(excerpt.text->str, 0, &finding, NULL);
    scan_text((const char *)data, size, "input", use_report, NULL, NULL);
    return 0;
}
