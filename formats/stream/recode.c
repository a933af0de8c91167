/* formats/stream/recode.c: converts text to UTF-8 with iconv, from the encoding that a byte order mark or the
 * user names. The mark is converted with the rest. */
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <strings.h>

#include "base/names.h"
#include "base/settings.h"
#include "formats/stream/layer.h"

#define CONVERTED_BYTES (64 * KIB)

typedef struct Recoder {
    Stream stream;
    const char *encoding;
    iconv_t converter;
    Intake intake;
    bool starved;  /* What is left in the intake is part of a character. */
    uint64_t line; /* Where the converted text ends. */
    /* iconv writes whole characters, but a reader may ask for any number of bytes. */
    char converted[CONVERTED_BYTES];
    size_t given, converted_count;
} Recoder;

/* What Windows saves under these names is the wider code page, as browsers also assume. iconv's own EUC-KR
 * would turn a rare syllable into a control character and a letter. */
static const char *iconv_name(const char *declared)
{
    static const NamedText others[] = {
        { "euc-kr", "CP949" }, { "gb2312", "GBK" }, { "shift_jis", "CP932" }, { "latin-1", "ISO-8859-1" }
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (names_equal(declared, others[i].name))
            return others[i].text;
    return declared;
}

const char *foreign_encoding(const char *head, size_t size, const char *declared)
{
    if (HAS_SIGNATURE(head, size, UTF8_MARK))
        return NULL;
    if (HAS_SIGNATURE(head, size, "\xFF\xFE\0\0"))
        return "UTF-32LE";
    if (HAS_SIGNATURE(head, size, "\0\0\xFE\xFF"))
        return "UTF-32BE";
    if (HAS_SIGNATURE(head, size, "\xFF\xFE"))
        return "UTF-16LE";
    if (HAS_SIGNATURE(head, size, "\xFE\xFF"))
        return "UTF-16BE";
    if (!declared || !strcasecmp(declared, "utf-8") || !strcasecmp(declared, "utf8"))
        return NULL;
    return declared;
}

static bool report_invalid(const Recoder *self, Error *err)
{
    error_set(err, ERR_DATA, NO_SPAN, "'%s' line %" PRIu64 " is not valid %s", self->stream.path, self->line,
              self->encoding);
    return error_hint(err, "Name the file's encoding with --encoding.");
}

static bool convert(Recoder *self, Error *err)
{
    char *out = self->converted;
    size_t room = sizeof self->converted;
    bool stopped = iconv(self->converter, &self->intake.next, &self->intake.count, &out, &room) == (size_t)-1;
    int cause = stopped ? errno : 0;
    self->starved = cause == 0 || cause == EINVAL;
    self->given = 0;
    self->converted_count = sizeof self->converted - room;
    for (size_t i = 0; i < self->converted_count; i++)
        self->line += self->converted[i] == '\n';
    return cause != EILSEQ || report_invalid(self, err);
}

/* Some converters hold a letter back in case an accent follows. */
static void flush(Recoder *self)
{
    char *out = self->converted;
    size_t room = sizeof self->converted;
    iconv(self->converter, NULL, NULL, &out, &room);
    self->given = 0;
    self->converted_count = sizeof self->converted - room;
}

static bool pull_recoded(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    Recoder *self = (Recoder *)stream;
    if (self->given < self->converted_count) {
        self->given +=
            transfer_copy(transfer, self->converted + self->given, self->converted_count - self->given);
        return true;
    }
    if (!self->starved)
        return convert(self, transfer->err);
    if (!self->intake.ended) {
        self->starved = false;
        return intake_refill(&self->intake, stream->below, transfer, status);
    }
    flush(self);
    *status = self->converted_count ? STREAM_MORE : STREAM_ENDED;
    return !self->intake.count || report_invalid(self, transfer->err);
}

static void release_recoder(Stream *stream)
{
    Recoder *self = (Recoder *)stream;
    iconv_close(self->converter);
    memory_free(self->intake.buffer);
}

Stream *recode_layer(Stream *below, const char *encoding, Error *err)
{
    encoding = foreign_encoding(below->peeked, below->peeked_count, encoding);
    if (!encoding)
        return below;
    iconv_t converter = iconv_open("UTF-8", iconv_name(encoding));
    if ((intptr_t)converter == -1) {
        error_set(err, ERR_DATA, NO_SPAN, "cannot read '%s': encoding \"%s\" is unknown", below->path,
                  encoding);
        error_hint(err, "Use a name that `iconv -l` lists, such as gbk, euc-kr or windows-1252.");
        stream_close(below);
        return NULL;
    }
    Recoder *self = MEMORY_NEW(Recoder, 1);
    self->stream = (Stream){ .pull = pull_recoded,
                             .release = release_recoder,
                             .below = below,
                             .path = below->path,
                             .is_compressed = below->is_compressed };
    self->encoding = encoding;
    self->converter = converter;
    self->starved = true;
    self->line = 1;
    return &self->stream;
}
