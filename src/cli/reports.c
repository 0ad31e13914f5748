/* locklab reports: the deadlocks in the store, or one of them in full. */
#include "cli/context.h"
#include "cli/output.h"
#include "model/error.h"

typedef struct {
    gboolean json;
    gboolean in_full;
    guint count;
} Listing;

static void print_report(const Report *report, gpointer data)
{
    Listing *listing = data;
    listing->count++;
    if (listing->json) {
        output_json(report_to_json(report));
        return;
    }
    g_autofree char *time = report_time(report);
    g_autofree char *summary = report_summary(report);
    output_line(listing->in_full ? STYLE_STRONG : STYLE_PLAIN,
                "%3" G_GINT64_FORMAT "  %s  %-10s  %s: %s", report->id, time,
                dialect_title(report->dialect), report->source ? report->source : "", summary);
    if (!listing->in_full)
        return;
    g_autoptr(Text) text = text_new();
    text_add_line(text);
    /* Unwrapped, so that the server's lines can be searched and pasted as they are. */
    report_draw(text, report, G_MAXINT / 4);
    output_text(text);
    if (report->timeline) {
        output_line(STYLE_STRONG, "\nWhat led to it, as a lesson that runs\n");
        output_line(STYLE_PLAIN, "%s", report->timeline);
    }
}

ExitStatus command_reports(const Invocation *invocation, GError **error)
{
    const char *wanted = invocation->arguments[0];
    gint64 id = 0;
    if (wanted && !g_ascii_string_to_signed(wanted, 10, 1, G_MAXINT64, &id, NULL)) {
        fail(error, ERROR_INPUT, "'%s' is not a report's number; 'locklab reports' lists them",
             wanted);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(Store) store = context_store(STORE_READ, error);
    Listing listing = {.json = invocation->json, .in_full = id != 0};
    if (!store || !store_visit_reports(store, id, print_report, &listing, error))
        return EXIT_BAD_INPUT;
    if (id && !listing.count)
        fail(error, ERROR_INPUT, "there is no report %s; 'locklab reports' lists them", wanted);
    else if (!id && !listing.json)
        output_line(STYLE_DIM, listing.count
                                   ? "'locklab reports NUMBER' shows one in full."
                                   : "No reports yet. Cause one: locklab learn opposite-order");
    return EXIT_OK;
}
