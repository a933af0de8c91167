/* cli/line_editor.c: the prompt and the editing go to standard error, so that results can be redirected. */
#include "cli/line_editor.h"

#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/completion.h"

#define HISTORY_ENTRIES 1000
#define LISTED_COMPLETIONS 100

struct LineEditor {
    Arena arena;
    EditLine *libedit;
    History *history;
    const char *history_path; /* May be NULL. */
    const Session *session;
    char prompt[16];
    bool interrupted;
};

static LineEditor *editor_of(EditLine *libedit)
{
    LineEditor *editor;
    el_get(libedit, EL_CLIENTDATA, &editor);
    return editor;
}

static char *current_prompt(EditLine *libedit)
{
    return editor_of(libedit)->prompt;
}

static unsigned char on_interrupt(EditLine *libedit, int key)
{
    (void)key;
    editor_of(libedit)->interrupted = true;
    return CC_EOF;
}

/* How many bytes, in whole characters, all the words start with. */
static size_t shared_length(NameList words)
{
    const char *first = words.items[0];
    size_t length = strlen(first);
    for (uint32_t i = 1; i < words.count; i++)
        while (strncasecmp(first, words.items[i], length) != 0 || (first[length] & 0xC0) == 0x80)
            length--;
    return length;
}

static void list_words(NameList words)
{
    fputc('\n', stderr);
    for (uint32_t i = 0; i < MIN(words.count, LISTED_COMPLETIONS); i++)
        fprintf(stderr, "%s  ", words.items[i]);
    fputs(words.count > LISTED_COMPLETIONS ? "...\n" : "\n", stderr);
}

static unsigned char offer(EditLine *libedit, const char *line, Completions completions, Arena *arena)
{
    if (!completions.words.count)
        return CC_ERROR;
    size_t shared = shared_length(completions.words);
    if (completions.words.count > 1 && shared <= completions.typed) {
        list_words(completions.words);
        return CC_REDISPLAY;
    }
    el_deletestr(libedit, (int)mbstowcs(NULL, line + strlen(line) - completions.typed, 0));
    el_insertstr(libedit, arena_strndup(arena, completions.words.items[0], shared));
    return CC_REFRESH;
}

static unsigned char on_tab(EditLine *libedit, int key)
{
    (void)key;
    Arena arena = { 0 };
    const LineInfo *info = el_line(libedit);
    const char *line = arena_strndup(&arena, info->buffer, (size_t)(info->cursor - info->buffer));
    const char *whole = arena_strndup(&arena, info->buffer, (size_t)(info->lastchar - info->buffer));
    unsigned char outcome = CC_REFRESH;
    /* The indentation of pasted SQL is no request to complete. */
    if (strspn(line, " ") == strlen(line))
        el_insertstr(libedit, "    ");
    else
        outcome =
            offer(libedit, line, complete_line(line, whole, editor_of(libedit)->session, &arena), &arena);
    arena_free(&arena);
    return outcome;
}

static void load_history(LineEditor *editor)
{
    HistEvent event;
    editor->history = history_init();
    if (!editor->history)
        fatal("out of memory");
    history(editor->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    const char *home = getenv("HOME");
    editor->history_path = getenv("MRSQL_HISTORY");
    if (!editor->history_path && home)
        editor->history_path = arena_printf(&editor->arena, "%s/.mrsql_history", home);
    if (editor->history_path)
        history(editor->history, &event, H_LOAD, editor->history_path);
}

static void bind_keys(EditLine *libedit)
{
    el_set(libedit, EL_EDITOR, "emacs");
    el_set(libedit, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(libedit, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(libedit, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(libedit, NULL);
    el_set(libedit, EL_ADDFN, "complete", "Complete a name or path", on_tab);
    el_set(libedit, EL_BIND, "^I", "complete", NULL);
    /* At the prompt Ctrl-C is a key, since a signal might go to any thread. */
    el_set(libedit, EL_SETTY, "-d", "-intr", "intr=", NULL);
    el_set(libedit, EL_ADDFN, "interrupt", "Drop the statement", on_interrupt);
    el_set(libedit, EL_BIND, "^C", "interrupt", NULL);
}

LineEditor *line_editor_open(const Session *session)
{
    /* SQL is UTF-8 whatever the user's locale, and libedit drops the bytes that the locale does not know. */
    setlocale(LC_CTYPE, "C.UTF-8");
    LineEditor *editor = MEMORY_NEW(LineEditor, 1);
    editor->session = session;
    editor->libedit = el_init("mrsql", stdin, stderr, stderr);
    if (!editor->libedit)
        fatal("cannot start the line editor");
    load_history(editor);
    el_set(editor->libedit, EL_CLIENTDATA, editor);
    el_set(editor->libedit, EL_PROMPT, current_prompt);
    el_set(editor->libedit, EL_HIST, history, editor->history);
    el_set(editor->libedit, EL_SIGNAL, 1);
    bind_keys(editor->libedit);
    return editor;
}

LineOutcome line_editor_read(LineEditor *editor, const char *prompt, const char **line)
{
    snprintf(editor->prompt, sizeof editor->prompt, "%s", prompt);
    editor->interrupted = false;
    int length;
    el_set(editor->libedit, EL_PREP_TERM, 1); /* Or a key could arrive between the prompt and raw mode. */
    *line = el_gets(editor->libedit, &length);
    if (*line && !editor->interrupted)
        return LINE_ENTERED;
    fputs(editor->interrupted ? "^C\n" : "\n", stderr);
    return editor->interrupted ? LINE_INTERRUPTED : LINE_END_OF_INPUT;
}

void line_editor_remember(LineEditor *editor, const char *entry)
{
    HistEvent event;
    history(editor->history, &event, H_ENTER, entry);
    if (editor->history_path)
        history(editor->history, &event, H_SAVE, editor->history_path);
}

void line_editor_close(LineEditor *editor)
{
    el_end(editor->libedit);
    history_end(editor->history);
    arena_free(&editor->arena);
    memory_free(editor);
}
