#include "tui/prompt.h"

#include "tui/editor.h"

#include <string.h>

enum { MAX_ANSWER_LENGTH = 4096 };

typedef struct {
    View view;
    Line *question;
    Editor *editor;
    AnswerHandler handler;
    gpointer data;
} Prompt;

static void draw(View *view, Rect area)
{
    const Prompt *prompt = (Prompt *)view;
    g_autoptr(Text) text = text_new();
    int line = 0;
    int column = 0;
    editor_draw(prompt->editor, text, prompt->question, area.width, &line, &column);
    int height = MIN((int)text->len, area.height / 3);
    int first = MAX(line - height + 1, 0);
    Rect lines = {area.x, area.y + area.height - height, area.width, height};
    terminal_erase(lines);
    terminal_draw_text(lines, text, first);
    terminal_place_cursor(lines.x + column, lines.y + line - first);
}

static void handle(View *view, const Input *input)
{
    const Prompt *prompt = (Prompt *)view;
    gunichar code = input->code;
    if (code == INPUT_ESCAPE || code == CTRL_KEY('c') ||
        (code == CTRL_KEY('d') && !prompt->editor->text->len)) {
        app_pop(view->app);
    } else if (code == INPUT_ENTER) {
        g_autofree char *answer = g_strstrip(g_strdup(prompt->editor->text->str));
        app_pop(view->app);
        prompt->handler(answer, prompt->data);
    } else if (code == INPUT_PASTE && strlen(input->text) <= MAX_ANSWER_LENGTH) {
        g_autofree char *words = g_strdelimit(g_strdup(input->text), "\n", ' ');
        editor_insert(prompt->editor, words);
    } else {
        editor_handle(prompt->editor, input);
    }
}

static void prompt_free(View *view)
{
    Prompt *prompt = (Prompt *)view;
    line_free(prompt->question);
    editor_free(prompt->editor);
    g_free(prompt);
}

void prompt_open(App *app, const char *question, const char *suggestion, AnswerHandler handler,
                 gpointer data)
{
    static const ViewOps ops = {.draw = draw, .handle = handle, .free = prompt_free};
    Prompt *prompt = g_new(Prompt, 1);
    *prompt = (Prompt){{.ops = &ops}, line_new(), editor_new(), handler, data};
    line_addf(prompt->question, STYLE_STRONG, " %s: ", question);
    editor_set(prompt->editor, suggestion);
    app_push(app, &prompt->view);
}

char *expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                        : g_strdup(path);
}
