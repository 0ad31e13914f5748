/* locklab reports: the deadlocks in the store, or one of them in full. */
#include "cli/context.h"
#include "cli/output.h"
#include "cli/report_output.h"
#include "model/error.h"

typedef struct {
    ReportOutput *output;
    gboolean in_full;
    guint count;
} Listing;

static void print_report(const Report *report, gpointer data)
{
    Listing *listing = data;
    listing->count++;
    (listing->in_full ? report_output_in_full : report_output_list)(listing->output, report);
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
    g_autoptr(ReportOutput) output = report_output_new(invocation, error);
    g_autoptr(Store) store = output ? context_store(STORE_READ, error) : NULL;
    Listing listing = {.output = output, .in_full = id != 0};
    if (!store || !store_visit_reports(store, id, print_report, &listing, error))
        return EXIT_BAD_INPUT;
    if (id && !listing.count)
        fail(error, ERROR_INPUT, "there is no report %s; 'locklab reports' lists them", wanted);
    else if (!id && !invocation->json)
        output_line(STYLE_DIM, listing.count
                                   ? "'locklab reports NUMBER' shows one in full."
                                   : "No reports yet. Cause one: locklab learn opposite-order");
    return EXIT_OK;
}
