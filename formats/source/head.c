/* formats/source/head.c: reads as much of a file's start as detection needs, and no more. */
#include "base/digits.h"
#include "formats/source/state.h"
#include "formats/stream/layer.h"

#define FIRST_READ (16 * KIB)
#define WHOLE_FILE (48 * KIB) /* A file this small is sampled whole. */
#define ENOUGH_ROWS 50
#define ENOUGH_FOR_LONG_ROWS MIB /* Bytes times rows: a dozen rows of 8 KiB, or one of 1 MiB. */
#define ENOUGH_FOR_A_HEADER (16 * MIB)
#define PAST_LONGEST_RECORD (MAX_RECORD_BYTES + KIB)

/* A lone line without a digit is probably a header, and says nothing about the types. */
static bool is_worth_starting(const Head *head)
{
    const SourceRequest *request = &head->source->request;
    bool needs_no_header = request->kind != SOURCE_DELIMITED || request->hive ||
                           request->header == CHOICE_NO ||
                           (request->names.count && request->header == CHOICE_AUTO);
    uint32_t lines = 0;
    Excerpt rest = head->text;
    for (size_t size; (size = line_size(rest)); rest = excerpt_from(rest, rest.text + size)) {
        if (needs_no_header)
            return true;
        if (is_line_break(*rest.text) || *rest.text == '#')
            continue;
        if (++lines > 1)
            return true;
        for (size_t i = 0; request->header == CHOICE_AUTO && i < size; i++)
            if (is_digit(rest.text[i]) && (i == 0 || !is_letter(rest.text[i - 1])))
                return true;
    }
    return false;
}

bool head_grow(Head *head, Error *err)
{
    const SourceFile *file = &head->source->files[head->file];
    if (head->buffer.size >= PAST_LONGEST_RECORD) {
        error_set(err, ERR_DATA, NO_SPAN, "the first record of '%s' exceeds the limit of %zu MiB", file->path,
                  MAX_RECORD_BYTES / MIB);
        return error_hint(err, "Look for a quote that is never closed, or for missing line ends.");
    }
    if (!head->stream && !(head->stream = source_file_stream(head->source, head->file, 1, err)))
        return false;
    size_t wanted = MIN(MAX(FIRST_READ, 4 * head->buffer.size), PAST_LONGEST_RECORD);
    if (file->info.size >= wanted && file->info.size < WHOLE_FILE)
        wanted = WHOLE_FILE;
    for (StreamStatus status = STREAM_MORE; head->buffer.size < wanted && status != STREAM_ENDED;) {
        size_t room = wanted - head->buffer.size, got;
        if (!stream_read(head->stream, buffer_reserve(&head->buffer, room), room, &got, &status, err))
            return false;
        head->buffer.size += got;
        head->text = (Excerpt){ head->buffer.data, head->buffer.size, status == STREAM_ENDED };
        head->is_paused = status == STREAM_PAUSED && is_worth_starting(head);
        if (head->is_paused)
            break;
    }
    return true;
}

static bool has_seen_enough(const Head *head, const Table *table)
{
    if (head->text.is_last)
        return true;
    if (!table->layout.field_count || table->data_start >= head->text.size + head->is_paused)
        return false;
    size_t size = head->text.size - table->data_start;
    if (head->is_paused || size >= ENOUGH_FOR_A_HEADER)
        return true;
    return !table->is_all_comments && table->body.count &&
           (table->body.count >= ENOUGH_ROWS || (uint64_t)size * table->body.count >= ENOUGH_FOR_LONG_ROWS);
}

static bool has_line_end(Excerpt text)
{
    return text.is_last || memchr(text.text, '\n', text.size) || memchr(text.text, '\r', text.size);
}

bool head_detect(Head *head, const Clues *clues, Arena *arena, Table *table, Error *err)
{
    for (*table = (Table){ 0 }; !head->stream || !has_seen_enough(head, table);) {
        if (!head_grow(head, err))
            return false;
        if (has_line_end(head->text) && !detect_table(clues, head->text, arena, table, err))
            return false;
    }
    return true;
}

bool head_is_plain(const Head *head)
{
    return head->stream->is_plain;
}

bool head_is_compressed(const Head *head)
{
    return head->stream->is_compressed;
}

void head_close(Head *head)
{
    stream_close(head->stream);
    head->stream = NULL;
    buffer_free(&head->buffer);
}
