/* cluster/channel.h: asks the JVM beside this process, which is the broker or a task's parent. There is one
 * channel in a process. Safe on any thread.
 *
 * A message is a count of words, then each word's size and bytes; counts and sizes are 32-bit big-endian. A
 * request starts with its verb, and a reply with "ok", or with "error" and a message. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "formats/source.h"

/* Takes the two descriptors, and from then on serves every "scheme://" path of base/file.h. `why_closed`, if
 * not NULL, explains an end of the channel. */
void channel_open(int requests, int replies, bool (*why_closed)(Error *err));
void channel_close(void);

/* `request` ends with NULL. The words after "ok" go to `reply`, in `arena`; both may be NULL. */
MUST_CHECK bool channel_ask(const char *const *request, Arena *arena, NameList *reply, Error *err);
#define CHANNEL_TELL(err, ...) channel_ask((const char *const[]){ __VA_ARGS__, NULL }, NULL, NULL, err)
/* Puts "cannot <action> '<path>'" before the JVM's own message, and returns false. */
bool channel_fail_on(const char *action, const char *path, Error *err);

/* As Java's DataInput reads them. */
void append_java_int(Buffer *out, uint32_t value);
void append_java_long(Buffer *out, uint64_t value);
void append_java_word(Buffer *out, const char *bytes, size_t size);
