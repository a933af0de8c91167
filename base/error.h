/* base/error.h: how a fault reaches the user.
 *
 * An error is made once, where its position is known, and passed up untouched. Its message is one lower-case
 * fact with its cause; advice goes in the hint. Only the command line prints one, escaping control
 * characters. */
#pragma once

#include "base/common.h"

/* A stretch of SQL. `source` is the whole NUL-ended script that it lies in, or NULL for no position. */
typedef struct Span {
    const char *source;
    uint32_t start, end;
} Span;

#define NO_SPAN ((Span){ 0 })

typedef enum ErrorKind {
    ERR_NONE,
    ERR_USAGE,
    ERR_SYNTAX,
    ERR_BIND,
    ERR_DATA, /* A file's contents, or a value that a function refuses. */
    ERR_IO,
    ERR_CANCELLED,
    ERR_CLOSED_PIPE,
    /* Something was learnt, such as a wider column type: plan the statement again and rerun it. The message
     * is for when that is too late. */
    ERR_RESTART,
} ErrorKind;

typedef struct Error {
    ErrorKind kind;
    Span span;
    char message[1024];
    char hint[512];
    char unconverted[128]; /* The text that a cast refused, if that is the fault; else empty. */
} Error;

/* These return false, so that a function can end with `return error_set(...)`. */
bool error_set(Error *err, ErrorKind kind, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
bool error_hint(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* "cannot <action> '<path>': <errno's text>"; EPIPE becomes ERR_CLOSED_PIPE. */
bool error_from_errno(Error *err, const char *action, const char *path);

/* Tells the user something that is not a fault. A text already given since notes_forget() is dropped, so a
 * restarted statement does not repeat itself. Safe on any thread. */
void note(const char *format, ...) PRINTF_LIKE(1, 2);
void notes_forget(void);
void notes_set_handler(void (*handler)(const char *text)); /* Without one, notes are dropped. */

/* Ends the process with status 1 and this message, after calling the handler, which removes unfinished
 * output. */
_Noreturn void fatal(const char *message);
void fatal_set_handler(void (*handler)(void));
