#include "formats/output/codec.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

/* Reserves more than any of the libraries needs for bytes that will not shrink, and returns how much. */
static size_t reserve_worst_case(const Buffer *plain, Buffer *packed)
{
    size_t room = plain->size + plain->size / 16 + KIB;
    buffer_reserve(packed, room);
    return room;
}

static bool compress_gzip(const Buffer *plain, Buffer *packed)
{
    struct isal_zstream *stream = memory_alloc(sizeof *stream + ISAL_DEF_LVL2_DEFAULT);
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->level = 2;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream->next_in = (uint8_t *)plain->data;
    stream->avail_in = (uint32_t)plain->size;
    stream->avail_out = (uint32_t)reserve_worst_case(plain, packed);
    stream->next_out = (uint8_t *)packed->data;
    bool ok = isal_deflate_stateless(stream) == COMP_OK;
    packed->size = stream->total_out;
    memory_free(stream);
    return ok;
}

static bool compress_zstd(const Buffer *plain, Buffer *packed)
{
    size_t room = reserve_worst_case(plain, packed);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        return false;
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    packed->size = ZSTD_compress2(context, packed->data, room, plain->data, plain->size);
    ZSTD_freeCCtx(context);
    return !ZSTD_isError(packed->size);
}

static bool compress_bzip2(const Buffer *plain, Buffer *packed)
{
    const int block_size = 6; /* Hundreds of thousands of bytes: one block holds a chunk. */
    unsigned size = (unsigned)reserve_worst_case(plain, packed);
    int status =
        BZ2_bzBuffToBuffCompress(packed->data, &size, plain->data, (unsigned)plain->size, block_size, 0, 0);
    packed->size = size;
    return status == BZ_OK;
}

static bool compress_xz(const Buffer *plain, Buffer *packed)
{
    const uint32_t preset = 1; /* Its dictionary holds a chunk. */
    size_t room = reserve_worst_case(plain, packed);
    return lzma_easy_buffer_encode(preset, LZMA_CHECK_CRC64, NULL, (const uint8_t *)plain->data, plain->size,
                                   (uint8_t *)packed->data, &packed->size, room) == LZMA_OK;
}

const Codec codecs[] = {
    { ".gz", compress_gzip },
    { ".zst", compress_zstd },
    { ".bz2", compress_bzip2 },
    { ".xz", compress_xz },
    { 0 },
};
