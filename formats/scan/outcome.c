/* formats/scan/outcome.c: counts of skipped and repaired rows, and the wording of places in files. */
#include "formats/scan/outcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/buffer.h"

#define SNIPPET_CHARACTERS 60

static bool comes_before(Place a, Place b)
{
    return a.file != b.file ? a.file < b.file : a.line < b.line;
}

void tally_add(Tally *tally, Place place, uint64_t lines)
{
    size_t at = (size_t)MIN(tally->count, TALLY_PLACES);
    for (; at > 0 && comes_before(place, tally->places[at - 1]); at--) {
        if (at < TALLY_PLACES)
            tally->places[at] = tally->places[at - 1];
    }
    if (at < TALLY_PLACES)
        tally->places[at] = place;
    tally->count++;
    tally->lines += lines;
}

void tally_merge(Tally *tally, const Tally *more, uint64_t line_base)
{
    uint64_t placed = MIN(more->count, TALLY_PLACES);
    for (uint64_t i = 0; i < placed; i++)
        tally_add(tally, (Place){ more->places[i].file, line_base + more->places[i].line }, 0);
    tally->count += more->count - placed;
    tally->lines += more->lines;
}

static void append_place(Buffer *out, const Source *source, Place place)
{
    buffer_printf(out, "'%s' line %" PRIu64, source->files[place.file].path, place.line);
}

static void append_places(Buffer *out, const Source *source, const Tally *tally)
{
    append_place(out, source, tally->places[0]);
    for (size_t i = 1; i < MIN(tally->count, TALLY_PLACES); i++) {
        Place place = tally->places[i], before = tally->places[i - 1];
        if (place.file != before.file) {
            buffer_append_string(out, "; ");
            append_place(out, source, place);
        } else if (place.line != before.line) {
            buffer_printf(out, ", %" PRIu64, place.line);
        }
    }
    if (tally->count > TALLY_PLACES)
        buffer_append_string(out, ", ...");
}

void note_tallies(const Source *source, const Tally tallies[TALLY_KINDS])
{
    static const struct {
        const char *verb, *noun, *rest;
    } wordings[TALLY_KINDS] = {
        [TALLY_SKIPPED] = { "skipped", "bad row", "" },
        [TALLY_BARE] = { "skipped", "row", " of bare separators" },
        [TALLY_PADDED] = { "padded", "short row", " with NULL" },
        [TALLY_CUT] = { "cut", "long row", "" },
        [TALLY_NULLED] = { "read", "bad value", " as NULL" },
    };
    for (int kind = 0; kind < TALLY_KINDS; kind++) {
        const Tally *tally = &tallies[kind];
        if (!tally->count)
            continue;
        Buffer text = { 0 };
        buffer_printf(&text, "%s %" PRIu64 " %s%s%s", wordings[kind].verb, tally->count, wordings[kind].noun,
                      tally->count == 1 ? "" : "s", wordings[kind].rest);
        if (tally->lines > tally->count)
            buffer_printf(&text, " (%" PRIu64 " lines)", tally->lines);
        buffer_append_string(&text, ": ");
        append_places(&text, source, tally);
        note("%s", buffer_string(&text));
        buffer_free(&text);
    }
}

Snippet snippet_of(const char *text, size_t length)
{
    Snippet snippet = { 0 };
    char *out = snippet.text;
    size_t at = 0;
    for (int i = 0; i < SNIPPET_CHARACTERS && at < length; i++) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size =
            utf8proc_iterate((const uint8_t *)text + at, (utf8proc_ssize_t)(length - at), &code);
        if (size > 0 && code) {
            out = mempcpy(out, text + at, (size_t)size);
            at += (size_t)size;
        } else {
            out += snprintf(out, sizeof "\\xFF", "\\x%02X", (uint8_t)text[at++]);
        }
    }
    if (at < length)
        memcpy(out, "...", sizeof "...");
    return snippet;
}

void locate_error(const Source *source, Place place, Error *err)
{
    Buffer text = { 0 };
    append_place(&text, source, place);
    buffer_printf(&text, ": %s", err->message);
    snprintf(err->message, sizeof err->message, "%s", buffer_string(&text));
    buffer_free(&text);
}
