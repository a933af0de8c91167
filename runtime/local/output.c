#include "runtime/local/output.h"

#include "base/clock.h"

#define HELD_BYTES MIB /* A smaller result is shown only once it is known to be whole. */

static bool is_limited(const Output *output)
{
    return output->offset > 0 || output->limit != NO_LIMIT;
}

static uint64_t last_row(const Output *output)
{
    return output->offset + MIN(output->limit, UINT64_MAX - output->offset);
}

bool share_add(Share *share, const Output *output, BlockWriter *writer, const Batch *batch, Error *err)
{
    share->rows += batch->count;
    if (output->rows || is_limited(output))
        return dataset_append(&share->blocks, writer, batch, err);
    if (!output->sink)
        return true;
    if (!share->piece)
        share->piece = piece_new(output->sink);
    return piece_add(share->piece, batch, err);
}

bool share_fills_limit(const Share *share, const Output *output)
{
    return share->rows >= last_row(output);
}

size_t share_text_size(const Share *share)
{
    return share->piece ? piece_size(share->piece) : 0;
}

void share_free(Share *share)
{
    piece_free(share->piece);
    dataset_clear(&share->blocks);
}

static bool write_piece(Output *output, Piece *piece, Error *err)
{
    if (!piece)
        return true;
    output->written_bytes += piece_size(piece);
    double start = clock_seconds();
    bool ok = sink_write(output->sink, piece, err) &&
              (!output->is_final || output->written_bytes < HELD_BYTES || sink_release(output->sink, err));
    output->write_seconds += clock_seconds() - start;
    return ok;
}

/* Takes the part of a block that lies between the offset and the limit. */
static bool take_block(Output *output, const Block *block, Error *err)
{
    uint64_t start = output->seen, first = MAX(start, output->offset),
             end = MIN(start + block->rows, last_row(output));
    output->seen = end;
    if (first >= end || (!output->rows && !output->sink))
        return true;
    arena_reset(&output->scratch);
    Batch batch;
    if (!block_read(block, output->schema, &output->scratch, &batch, err))
        return false;
    batch = batch_slice(&output->scratch, &batch, (uint32_t)(first - start), (uint32_t)(end - first));
    if (output->rows) {
        output->writer.settings = output->settings;
        return dataset_append(output->rows, &output->writer, &batch, err);
    }
    if (!output->piece)
        output->piece = piece_new(output->sink);
    return piece_add(output->piece, &batch, err) && write_piece(output, output->piece, err);
}

bool output_take(Output *output, Share *share, Error *err)
{
    bool ok = true;
    if (is_limited(output)) {
        for (size_t i = 0; ok && i < share->blocks.count; i++)
            ok = take_block(output, &share->blocks.blocks[i], err);
        dataset_clear(&share->blocks);
    } else {
        output->seen += share->rows;
        if (output->rows)
            dataset_move(output->rows, &share->blocks);
        ok = write_piece(output, share->piece, err);
    }
    share->rows = 0;
    return ok;
}

bool output_is_full(const Output *output)
{
    return output->limit == 0 || output->seen >= last_row(output);
}

uint64_t output_row_count(const Output *output)
{
    return output->seen - MIN(output->seen, output->offset);
}

void output_close(Output *output)
{
    block_writer_close(&output->writer);
    piece_free(output->piece);
    arena_free(&output->scratch);
}
