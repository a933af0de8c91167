/* formats/stream/decompress.c: gzip, zstd, bzip2 and xz, known by their first bytes.
 *
 * A file is a series of members, which zero bytes may pad. It must end between two members. */
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/stream/layer.h"

#define LARGEST_STEP (1024 * MIB) /* The libraries count in 32 bits. */
#define USUAL_WINDOW (128 * MIB)  /* Enough for any level that the tools offer. */
#define ZSTD_LONGEST_WINDOW_LOG 31

typedef enum Step { STEP_MORE, STEP_MEMBER_ENDED, STEP_DAMAGED, STEP_NO_MEMORY } Step;

/* What a step may read and write; it lowers both counts by what it used. */
typedef struct Window {
    char *in, *out;
    size_t in_count, out_count;
} Window;

/* ISA-L's own reading of a header loses its place if the input breaks off inside one, so it is read apart. */
typedef struct GzipState {
    struct inflate_state inflater;
    struct isal_gzip_header header;
    bool past_header;
} GzipState;

typedef union CodecState {
    GzipState *gzip;
    ZSTD_DCtx *zstd;
    bz_stream bzip2;
    lzma_stream xz;
} CodecState;

typedef struct Codec {
    const char *name;
    bool (*start)(CodecState *state); /* Before each member. False for lack of memory. */
    Step (*step)(CodecState *state, Window *window);
    void (*release)(CodecState *state);
} Codec;

/* A header may ask for gigabytes. */
static size_t largest_window(void)
{
    return MAX(memory_budget(), USUAL_WINDOW);
}

static bool gzip_start(CodecState *state)
{
    if (!state->gzip)
        state->gzip = memory_alloc(sizeof *state->gzip);
    isal_inflate_init(&state->gzip->inflater);
    state->gzip->inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
    state->gzip->header = (struct isal_gzip_header){ 0 };
    state->gzip->past_header = false;
    return true;
}

static Step gzip_step(CodecState *state, Window *window)
{
    struct inflate_state *gzip = &state->gzip->inflater;
    gzip->next_in = (uint8_t *)window->in;
    gzip->avail_in = (uint32_t)window->in_count;
    gzip->next_out = (uint8_t *)window->out;
    gzip->avail_out = (uint32_t)window->out_count;
    int result =
        state->gzip->past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(gzip, &state->gzip->header);
    state->gzip->past_header = result == ISAL_DECOMP_OK;
    if (state->gzip->past_header)
        result = isal_inflate(gzip);
    if (result != ISAL_DECOMP_OK && result != ISAL_END_INPUT)
        return STEP_DAMAGED; /* Its counts then mean nothing. */
    window->in_count = gzip->avail_in;
    window->out_count = gzip->avail_out;
    return gzip->block_state == ISAL_BLOCK_FINISH ? STEP_MEMBER_ENDED : STEP_MORE;
}

static void gzip_release(CodecState *state)
{
    memory_free(state->gzip);
}

static bool zstd_start(CodecState *state)
{
    if (!state->zstd && (state->zstd = ZSTD_createDCtx()))
        ZSTD_DCtx_setParameter(state->zstd, ZSTD_d_windowLogMax,
                               (int)MIN(bit_width(largest_window()) - 1, ZSTD_LONGEST_WINDOW_LOG));
    return state->zstd != NULL;
}

static Step zstd_step(CodecState *state, Window *window)
{
    ZSTD_inBuffer in = { window->in, window->in_count, 0 };
    ZSTD_outBuffer out = { window->out, window->out_count, 0 };
    size_t result = ZSTD_decompressStream(state->zstd, &out, &in);
    window->in_count -= in.pos;
    window->out_count -= out.pos;
    ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    if (code == ZSTD_error_frameParameter_windowTooLarge || code == ZSTD_error_memory_allocation)
        return STEP_NO_MEMORY;
    if (ZSTD_isError(result))
        return STEP_DAMAGED;
    return result == 0 ? STEP_MEMBER_ENDED : STEP_MORE;
}

static void zstd_release(CodecState *state)
{
    ZSTD_freeDCtx(state->zstd);
}

static void bzip2_release(CodecState *state)
{
    if (state->bzip2.state)
        BZ2_bzDecompressEnd(&state->bzip2);
}

static bool bzip2_start(CodecState *state)
{
    bzip2_release(state);
    return BZ2_bzDecompressInit(&state->bzip2, 0, 0) == BZ_OK;
}

static Step bzip2_step(CodecState *state, Window *window)
{
    bz_stream *bzip2 = &state->bzip2;
    bzip2->next_in = window->in;
    bzip2->avail_in = (unsigned)window->in_count;
    bzip2->next_out = window->out;
    bzip2->avail_out = (unsigned)window->out_count;
    int result = BZ2_bzDecompress(bzip2);
    window->in_count = bzip2->avail_in;
    window->out_count = bzip2->avail_out;
    if (result == BZ_OK || result == BZ_STREAM_END)
        return result == BZ_OK ? STEP_MORE : STEP_MEMBER_ENDED;
    return result == BZ_MEM_ERROR ? STEP_NO_MEMORY : STEP_DAMAGED;
}

static bool xz_start(CodecState *state)
{
    return lzma_stream_decoder(&state->xz, largest_window(), 0) == LZMA_OK;
}

static Step xz_step(CodecState *state, Window *window)
{
    lzma_stream *xz = &state->xz;
    xz->next_in = (uint8_t *)window->in;
    xz->avail_in = window->in_count;
    xz->next_out = (uint8_t *)window->out;
    xz->avail_out = window->out_count;
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    window->in_count = xz->avail_in;
    window->out_count = xz->avail_out;
    if (result == LZMA_OK || result == LZMA_BUF_ERROR)
        return STEP_MORE;
    if (result == LZMA_STREAM_END)
        return STEP_MEMBER_ENDED;
    return result == LZMA_MEM_ERROR || result == LZMA_MEMLIMIT_ERROR ? STEP_NO_MEMORY : STEP_DAMAGED;
}

static void xz_release(CodecState *state)
{
    lzma_end(&state->xz);
}

static const Codec *codec_of(const char *head, size_t size)
{
    static const Codec gzip = { "gzip", gzip_start, gzip_step, gzip_release };
    static const Codec zstd = { "zstd", zstd_start, zstd_step, zstd_release };
    static const Codec bzip2 = { "bzip2", bzip2_start, bzip2_step, bzip2_release };
    static const Codec xz = { "xz", xz_start, xz_step, xz_release };
    if (HAS_SIGNATURE(head, size, GZIP_MARK))
        return &gzip;
    /* The second is the skippable frame that pzstd writes first. */
    if (HAS_SIGNATURE(head, size, "\x28\xB5\x2F\xFD") || HAS_SIGNATURE(head, size, "\x50\x2A\x4D\x18"))
        return &zstd;
    if (HAS_SIGNATURE(head, size, "\xFD\x37\x7A\x58\x5A\x00"))
        return &xz;
    /* "BZh" could start a text, so the mark of a first block, or of an empty stream, must follow. */
    if (size > 4 && HAS_SIGNATURE(head, size, "BZh") &&
        (HAS_SIGNATURE(head + 4, size - 4, "1AY&SY") || HAS_SIGNATURE(head + 4, size - 4, "\x17rE8P\x90")))
        return &bzip2;
    return NULL;
}

bool is_compressed(const char *head, size_t size)
{
    return codec_of(head, size) != NULL;
}

typedef struct Decompressor {
    Stream stream;
    const Codec *codec;
    CodecState state;
    Intake intake;
    bool in_member;
    bool starved; /* The codec has written all that it can from what it was given. */
} Decompressor;

bool report_unpacking(const Stream *stream, const char *codec, const char *fault, Error *err)
{
    return error_set(err, ERR_DATA, NO_SPAN, "cannot read '%s': its %s data is %s", stream->path, codec,
                     fault);
}

static Step run_codec(Decompressor *self, Transfer *transfer)
{
    Intake *intake = &self->intake;
    while (!self->in_member && intake->count && *intake->next == 0) {
        intake->next++;
        intake->count--;
    }
    if (!self->in_member && !intake->count)
        return STEP_MEMBER_ENDED;
    if (!self->in_member && !self->codec->start(&self->state))
        return STEP_NO_MEMORY;
    size_t room = MIN(transfer->room, LARGEST_STEP);
    Window window = { intake->next, transfer->bytes, intake->count, room };
    Step step = self->codec->step(&self->state, &window);
    intake->next += intake->count - window.in_count;
    intake->count = window.in_count;
    transfer_advance(transfer, room - window.out_count);
    return step;
}

static bool pull_decompressed(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    Decompressor *self = (Decompressor *)stream;
    if (self->starved && !self->intake.count) {
        if (!self->intake.ended)
            return intake_refill(&self->intake, stream->below, transfer, status);
        *status = STREAM_ENDED;
        return !self->in_member || report_unpacking(stream, self->codec->name, "cut short", transfer->err);
    }
    Step step = run_codec(self, transfer);
    if (step == STEP_NO_MEMORY) {
        report_unpacking(stream, self->codec->name, "too large to unpack in the memory there is",
                         transfer->err);
        return error_hint(transfer->err, "Raise --memory, or decompress the file first.");
    }
    self->in_member = step == STEP_MORE;
    self->starved = transfer->room > 0 || !self->in_member;
    return step != STEP_DAMAGED || report_unpacking(stream, self->codec->name, "damaged", transfer->err);
}

static void release_decompressor(Stream *stream)
{
    Decompressor *self = (Decompressor *)stream;
    self->codec->release(&self->state);
    memory_free(self->intake.buffer);
}

Stream *decompress_layer(Stream *below)
{
    Decompressor *self = MEMORY_NEW(Decompressor, 1);
    self->stream = (Stream){ .pull = pull_decompressed,
                             .release = release_decompressor,
                             .below = below,
                             .path = below->path,
                             .is_compressed = true };
    self->codec = codec_of(below->peeked, below->peeked_count);
    self->starved = true;
    return &self->stream;
}
