#include "model/table.h"

#include <string.h>

/* A value longer than this is cut on screen. InnoDB's whole status usually fits. */
enum { MAX_SHOWN_BYTES = 64 << 10 };

static const char *shown(const char *cell)
{
    return cell ? cell : "NULL";
}

static const Column *column_at(const Rows *rows, guint column)
{
    return &g_array_index(rows->columns, Column, column);
}

/* Fills `widths`, and says whether a table of them fits. */
static gboolean measure(const Rows *rows, int *widths, int width)
{
    int total = 0;
    for (guint column = 0; column < rows->columns->len; column++) {
        widths[column] = string_width(column_at(rows, column)->name);
        for (guint row = 0; row < rows->count; row++) {
            const char *cell = shown(rows_cell(rows, row, column));
            if (strchr(cell, '\n') || strlen(cell) > (gsize)width * 4)
                return FALSE;
            widths[column] = MAX(widths[column], string_width(cell));
        }
        total += widths[column] + (column ? 3 : 1);
    }
    return total <= width;
}

static void add_cell(Line *line, const Rows *rows, guint column, const int *widths, Style style,
                     const char *value)
{
    line_add(line, STYLE_DIM, column ? " │ " : " ");
    int end = line->width + widths[column];
    if (column_at(rows, column)->type == COLUMN_NUMBER)
        line_fill(line, STYLE_PLAIN, " ", end - string_width(value));
    line_add(line, style, value);
    if (column + 1 < rows->columns->len)
        line_fill(line, STYLE_PLAIN, " ", end);
}

static void draw_grid(Text *text, const Rows *rows, const int *widths)
{
    Line *heading = text_add_line(text);
    for (guint column = 0; column < rows->columns->len; column++)
        add_cell(heading, rows, column, widths, STYLE_STRONG, column_at(rows, column)->name);
    for (guint row = 0; row < rows->count; row++) {
        Line *line = text_add_line(text);
        for (guint column = 0; column < rows->columns->len; column++) {
            const char *cell = rows_cell(rows, row, column);
            add_cell(line, rows, column, widths, cell ? STYLE_PLAIN : STYLE_DIM, shown(cell));
        }
    }
}

static void draw_field(Text *text, const char *name, int name_width, const char *cell, int width)
{
    g_autofree char *value = g_strndup(shown(cell), MIN(strlen(shown(cell)), MAX_SHOWN_BYTES));
    char *newline = strchr(value, '\n');
    if (newline)
        *newline = '\0';
    g_autoptr(Line) line = line_new();
    line_fill(line, STYLE_PLAIN, " ", name_width - string_width(name));
    line_addf(line, STYLE_STRONG, "%s: ", name);
    line->hang = line->width;
    line_add(line, cell ? STYLE_PLAIN : STYLE_DIM, value);
    text_add_wrapped(text, line, width);
    if (newline)
        text_add_string(text, STYLE_PLAIN, newline + 1, width, 0);
    if (cell && strlen(cell) > MAX_SHOWN_BYTES)
        text_add_string(text, STYLE_WAIT, "(the value is cut here)", width, 0);
}

static void draw_records(Text *text, const Rows *rows, int width)
{
    int name_width = 0;
    for (guint column = 0; column < rows->columns->len; column++)
        name_width = MAX(name_width, string_width(column_at(rows, column)->name));
    for (guint row = 0; row < rows->count; row++) {
        line_addf(text_add_line(text), STYLE_DIM, "── row %u ──", row + 1);
        for (guint column = 0; column < rows->columns->len; column++)
            draw_field(text, column_at(rows, column)->name, MIN(name_width, width / 2),
                       rows_cell(rows, row, column), width);
    }
}

void table_draw(Text *text, const Rows *rows, gboolean vertical, int width)
{
    g_autofree int *widths = g_new0(int, rows->columns->len + 1);
    if (rows->count > 0 && !vertical && measure(rows, widths, width))
        draw_grid(text, rows, widths);
    else
        draw_records(text, rows, width);

    /* A few rows can be counted at a glance, and a small pane needs the line. */
    g_autofree char *note = NULL;
    if (rows->count < rows->total)
        note = g_strdup_printf("(cut: the first %u of %" G_GUINT64_FORMAT " rows are shown)",
                               rows->count, rows->total);
    else if (rows->count == 0 || rows->count > 4)
        note = g_strdup_printf("(%u rows)", rows->count);
    if (note)
        text_add_string(text, rows->cut ? STYLE_WAIT : STYLE_DIM, note, width, 1);
}
