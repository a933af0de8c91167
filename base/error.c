#include "base/error.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/arena.h"

bool error_set(Error *err, ErrorKind kind, Span span, const char *format, ...)
{
    char message[sizeof err->message]; /* The arguments may quote the message that is being replaced. */
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(err->message, message, strlen(message) + 1);
    err->kind = kind;
    err->span = span;
    err->hint[0] = err->unconverted[0] = '\0';
    return false;
}

bool error_hint(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->hint, sizeof err->hint, format, args);
    va_end(args);
    return false;
}

bool error_from_errno(Error *err, const char *action, const char *path)
{
    return error_set(err, errno == EPIPE ? ERR_CLOSED_PIPE : ERR_IO, NO_SPAN, "cannot %s '%s': %m", action,
                     path);
}

static struct {
    pthread_mutex_t lock;
    void (*handler)(const char *text);
    Arena arena;
    ARRAY(const char *) given;
} notes = { .lock = PTHREAD_MUTEX_INITIALIZER };

void note(const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    pthread_mutex_lock(&notes.lock);
    bool is_new = notes.handler != NULL;
    for (uint32_t i = 0; is_new && i < notes.given.count; i++)
        is_new = strcmp(notes.given.items[i], text) != 0;
    if (is_new) {
        ARRAY_PUSH(&notes.arena, notes.given, arena_strdup(&notes.arena, text));
        notes.handler(text);
    }
    pthread_mutex_unlock(&notes.lock);
}

void notes_forget(void)
{
    arena_free(&notes.arena);
    memset(&notes.given, 0, sizeof notes.given);
}

void notes_set_handler(void (*handler)(const char *text))
{
    notes.handler = handler;
}

static void (*fatal_handler)(void);

void fatal(const char *message)
{
    /* Never released: a second thread that fails waits here for the end. */
    static pthread_mutex_t dying = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&dying);
    void (*handler)(void) = fatal_handler;
    fatal_handler = NULL;
    if (handler)
        handler();
    fprintf(stderr, "mrsql: error: %s\n", message);
    _exit(1);
}

void fatal_set_handler(void (*handler)(void))
{
    fatal_handler = handler;
}
