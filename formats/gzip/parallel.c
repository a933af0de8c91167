/* formats/gzip/parallel.c: inflates one large gzip file on several threads.
 *
 * Most of inflating is Huffman decoding, which needs only to know where a block starts. So each helper takes
 * a stretch of the file, guesses its first block from the look of a header, and decodes to tokens up to the
 * first block of the next stretch. The reading thread copies the tokens' literals and matches, in order.
 *
 * A helper's tokens count only if the tokens before them end exactly where they start. Where they do not, the
 * reading thread decodes on by itself until they meet another helper's. Every member's checksum is verified.
 *
 * On two cores this takes 0.31 s for 305 MB of CSV, against 0.49 s with ISA-L, which reads pipes, small
 * files and samples. */
#include <isa-l/crc.h>

#include "formats/gzip/tokenizer.h"
#include "formats/helper.h"
#include "formats/stream/layer.h"

#define STRETCH_BYTES MIB
#define SEARCHED_BYTES (256 * KIB) /* Several blocks, as the usual tools write them. */
#define MOST_HELPERS 8             /* They keep the reading thread busy. */
#define MEMORY_PER_HELPER (64 * MIB)
#define HISTORY_BYTES (32 * KIB)
#define TEXT_BYTES (128 * KIB)
#define COPY_MARGIN KIB /* More than one token writes. */

typedef struct Stretch {
    Tokenizer tokenizer;
    Helper helper;
    uint64_t start, end; /* In bits. If no block was found, both are the end. */
    bool has_tokens;
} Stretch;

typedef struct Inflater {
    Stream stream;
    File file;
    uint64_t file_size, assigned; /* The file up to `assigned` has been given to helpers. */
    Stretch *current;             /* Its tokens are known to be right. */
    Stretch *ahead[MOST_HELPERS];
    uint32_t helper_count, oldest;
    uint32_t tokens_done, literals_done, ends_done;
    uint32_t checksum, member_size;
    size_t given, filled; /* Of `text`. */
    char text[HISTORY_BYTES + TEXT_BYTES + COPY_MARGIN];
} Inflater;

static void *decode_stretch(void *context)
{
    Stretch *stretch = context;
    Tokenizer *tokenizer = &stretch->tokenizer;
    stretch->has_tokens =
        tokenizer_seek_block(tokenizer, stretch->start, stretch->start + 8 * SEARCHED_BYTES);
    stretch->start = stretch->has_tokens ? tokenizer->position : stretch->end;
    if (stretch->has_tokens)
        tokenizer_run(tokenizer, stretch->end);
    return NULL;
}

static void assign_next(Inflater *self, Stretch *stretch)
{
    stretch->has_tokens = false;
    stretch->start = stretch->end = UINT64_MAX;
    if (self->assigned >= self->file_size)
        return;
    stretch->start = 8 * self->assigned;
    self->assigned += STRETCH_BYTES;
    stretch->end = 8 * self->assigned;
    helper_start(&stretch->helper, decode_stretch, stretch);
}

static void take_more_tokens(Inflater *self)
{
    Tokenizer *tokenizer = &self->current->tokenizer;
    self->tokens_done = self->literals_done = self->ends_done = 0;
    for (bool meets = false; !meets; self->oldest = (self->oldest + 1) % self->helper_count) {
        Stretch **next = &self->ahead[self->oldest];
        helper_await(&(*next)->helper);
        if (tokenizer->position < (*next)->start) {
            tokenizer_run(tokenizer, (*next)->start);
            return;
        }
        meets = (*next)->has_tokens && tokenizer->state == AT_BLOCK && tokenizer->position == (*next)->start;
        if (meets) {
            Stretch *spent = self->current;
            self->current = *next;
            *next = spent;
        }
        assign_next(self, *next);
    }
}

typedef struct Bytes16 {
    char bytes[16];
} Bytes16;

/* Copies up to 15 bytes more. `from` may lie before `to`, by 16 bytes or by all that is copied. */
static ALWAYS_INLINE void copy_loosely(char *to, const char *from, size_t size)
{
    size_t at = 0;
    do {
        Bytes16 piece;
        memcpy(&piece, from + at, sizeof piece);
        memcpy(to + at, &piece, sizeof piece);
    } while (UNLIKELY((at += sizeof(Bytes16)) < size));
}

/* Fills the text until it is full or `end` tokens are done. */
static void copy_tokens(Inflater *self, uint32_t end)
{
    const Tokenizer *tokenizer = &self->current->tokenizer;
    const Token *token = tokenizer->tokens + self->tokens_done, *last = tokenizer->tokens + end;
    const char *literals = (const char *)tokenizer->literals;
    char *out = self->text + self->filled, *full = self->text + HISTORY_BYTES + TEXT_BYTES;
    size_t done = self->literals_done;
    for (; token < last && out < full; token++) {
        size_t count = token_literals(*token, (uint32_t)done), length = token_length(*token),
               distance = token_distance(*token);
        copy_loosely(out, literals + done, count);
        out += count;
        done += count;
        if (UNLIKELY(distance < MIN(length, sizeof(Bytes16)))) {
            for (size_t i = 0; i < length; i++)
                out[i] = (out - distance)[i];
        } else {
            copy_loosely(out, out - distance, length);
        }
        out += length;
    }
    self->tokens_done = (uint32_t)(token - tokenizer->tokens);
    self->literals_done = (uint32_t)done;
    self->filled = (size_t)(out - self->text);
}

/* False if a member ends and is not what its trailer says. */
static bool make_text(Inflater *self)
{
    const Tokenizer *tokenizer = &self->current->tokenizer;
    const MemberEnd *end = self->ends_done < tokenizer->end_count ? &tokenizer->ends[self->ends_done] : NULL;
    if (self->filled >= HISTORY_BYTES + TEXT_BYTES) {
        memcpy(self->text, self->text + self->filled - HISTORY_BYTES, HISTORY_BYTES);
        self->given = self->filled = HISTORY_BYTES;
    }
    copy_tokens(self, end ? end->tokens : tokenizer->token_count);
    size_t size = self->filled - self->given;
    self->checksum = crc32_gzip_refl(self->checksum, (const uint8_t *)self->text + self->given, size);
    self->member_size += (uint32_t)size;
    if (!end || self->tokens_done < end->tokens)
        return true;
    bool is_sound = self->checksum == end->checksum && self->member_size == end->size;
    self->checksum = self->member_size = 0;
    self->ends_done++;
    return is_sound;
}

static bool pull_inflated(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    Inflater *self = (Inflater *)stream;
    const Tokenizer *tokenizer = &self->current->tokenizer;
    if (self->given < self->filled) {
        self->given += transfer_copy(transfer, self->text + self->given, self->filled - self->given);
        return true;
    }
    if (self->tokens_done < tokenizer->token_count || self->ends_done < tokenizer->end_count)
        return make_text(self) || report_unpacking(stream, "gzip", "damaged", transfer->err);
    switch (tokenizer->state) {
    case AT_FILE_END:
        *status = STREAM_ENDED;
        return true;
    case FILE_IS_CUT:
        return report_unpacking(stream, "gzip", "cut short", transfer->err);
    case FILE_IS_DAMAGED:
        return report_unpacking(stream, "gzip", "damaged", transfer->err);
    case FILE_IS_UNREADABLE:
        *transfer->err = tokenizer->err;
        return false;
    default:
        take_more_tokens(self);
        return true;
    }
}

static Stretch *stretch_new(const Inflater *self)
{
    Stretch *stretch = MEMORY_NEW(Stretch, 1);
    stretch->tokenizer.file = &self->file;
    stretch->tokenizer.file_size = self->file_size;
    stretch->tokenizer.tokens = memory_alloc(MOST_TOKENS * sizeof(Token));
    stretch->tokenizer.literals = memory_alloc(MOST_LITERALS);
    return stretch;
}

static void stretch_free(Stretch *stretch)
{
    helper_await(&stretch->helper);
    memory_free(stretch->tokenizer.tokens);
    memory_free(stretch->tokenizer.literals);
    memory_free(stretch);
}

static void release_inflater(Stream *stream)
{
    Inflater *self = (Inflater *)stream;
    for (uint32_t i = 0; i < self->helper_count; i++)
        stretch_free(self->ahead[i]);
    stretch_free(self->current);
    file_close(&self->file);
}

uint32_t gzip_helper_count(uint64_t file_size, uint32_t threads)
{
    size_t affordable = MIN(memory_budget() / MEMORY_PER_HELPER, file_size / STRETCH_BYTES / 2);
    return threads > 1 ? (uint32_t)MIN(MIN(threads + 1, MOST_HELPERS), affordable) : 0;
}

Stream *parallel_gzip_layer(File file, uint64_t file_size, uint32_t helper_count)
{
    Inflater *self = MEMORY_NEW(Inflater, 1);
    self->stream = (Stream){
        .pull = pull_inflated, .release = release_inflater, .path = file.path, .is_compressed = true
    };
    self->file = file;
    self->file_size = file_size;
    self->helper_count = helper_count;
    self->given = self->filled = HISTORY_BYTES;
    self->assigned = STRETCH_BYTES;
    for (uint32_t i = 0; i < helper_count; i++) {
        self->ahead[i] = stretch_new(self);
        assign_next(self, self->ahead[i]);
    }
    self->current = stretch_new(self);
    tokenizer_run(&self->current->tokenizer, 8 * STRETCH_BYTES);
    return &self->stream;
}
