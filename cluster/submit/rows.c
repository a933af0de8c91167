/* cluster/submit/rows.c: samples, the edges of a LIMIT, and what goes to standard output. */
#include "cluster/submit/submission.h"

#include "cluster/channel.h"

#define PICKS_PER_REDUCER 8
#define MOST_PICKS 4096
#define SAMPLE_ROWS_PER_REDUCER 64
#define HELD_BYTES MIB /* A smaller result is shown only once it is known to be whole. */

static bool fetch(const Submission *submission, const Segment *segment, bool first_block_only, Dataset *rows,
                  Error *err)
{
    SegmentReader reader = { submission->broker->staging, submission->settings, first_block_only };
    return segments_read(reader, segment, 1, rows, err);
}

bool rows_upload(Submission *submission, const Dataset *rows, Segments *segments, Error *err)
{
    Arena *arena = &submission->arena;
    PassId id = submission->next;
    submission->next.pass++;
    const char *local = arena_printf(arena, "%s/rows", submission->broker->scratch);
    return segments_write(rows, local, id, 0, arena, segments, err) &&
           CHANNEL_TELL(err, "put", local, rows_path(arena, submission->broker->staging, id, 0));
}

/* Rows gathered here, on their way to the staging folder. */
typedef struct Gathered {
    Submission *submission;
    const Schema *schema;
    Dataset fetched, kept;
    BlockWriter writer;
    Arena scratch;
} Gathered;

static Gathered gathered_new(Submission *submission, const Schema *schema)
{
    return (Gathered){ .submission = submission, .schema = schema, .writer.settings = submission->settings };
}

static bool gathered_block(Gathered *gathered, size_t index, Batch *batch, Error *err)
{
    arena_reset(&gathered->scratch);
    return block_read(&gathered->fetched.blocks[index], gathered->schema, &gathered->scratch, batch, err);
}

static bool gathered_finish(Gathered *gathered, bool ok, Segments *segments, Error *err)
{
    ok = blocks_finish(&gathered->writer, ok, err) &&
         rows_upload(gathered->submission, &gathered->kept, segments, err);
    dataset_clear(&gathered->fetched);
    dataset_clear(&gathered->kept);
    arena_free(&gathered->scratch);
    return ok;
}

/* Appends a new segment for the rows [first, end) of this one. */
static bool cut_segment(Submission *submission, const Schema *schema, const Segment *segment, uint64_t first,
                        uint64_t end, Segments *kept, Error *err)
{
    Gathered cut = gathered_new(submission, schema);
    bool ok = fetch(submission, segment, false, &cut.fetched, err);
    for (uint64_t i = 0, start = 0; ok && start < end; start += cut.fetched.blocks[i++].rows) {
        uint64_t from = MAX(start, first), to = MIN(start + cut.fetched.blocks[i].rows, end);
        Batch batch;
        if (from >= to || !(ok = gathered_block(&cut, i, &batch, err)))
            continue;
        batch = batch_slice(&cut.scratch, &batch, (uint32_t)(from - start), (uint32_t)(to - from));
        ok = dataset_append_unflushed(&cut.kept, &cut.writer, &batch, err);
    }
    return gathered_finish(&cut, ok, kept, err);
}

bool rows_trim(Submission *submission, const Job *job, Segments *rows, Error *err)
{
    Segments kept = { 0 };
    uint64_t start = 0;
    for (uint32_t i = 0; i < rows->count; start += rows->items[i++].rows) {
        const Segment *segment = &rows->items[i];
        uint64_t first = MAX(start, job->offset), end = MIN(start + segment->rows, rows_wanted(job));
        if (first >= end)
            continue;
        if (end - first == segment->rows)
            ARRAY_PUSH(&submission->arena, kept, *segment);
        else if (!cut_segment(submission, &job->output, segment, first - start, end - start, &kept, err))
            return false;
    }
    *rows = kept;
    return true;
}

static bool pick_rows(Gathered *sample, uint32_t wanted, Error *err)
{
    Batch batch;
    if (!gathered_block(sample, 0, &batch, err))
        return false;
    uint32_t *picked = ARENA_RAW(&sample->scratch, uint32_t, wanted);
    for (uint32_t i = 0; i < wanted; i++)
        picked[i] = (uint32_t)((uint64_t)i * batch.count / wanted);
    batch = batch_gather(&sample->scratch, &batch, picked, wanted);
    return dataset_append_unflushed(&sample->kept, &sample->writer, &batch, err);
}

/* Each of some equal stretches of the rows gives as many rows, from the head of the segment that it
 * lies in. */
bool rows_sample(Submission *submission, const Schema *schema, Segments rows, uint32_t reducers,
                 Segments *sample, Error *err)
{
    uint32_t picks = MIN(reducers * PICKS_PER_REDUCER, MOST_PICKS), pick = 0;
    uint32_t rows_per_pick = reducers * SAMPLE_ROWS_PER_REDUCER / picks;
    double stretch = (double)segments_rows(rows) / picks;
    Gathered gathered = gathered_new(submission, schema);
    bool ok = true;
    for (uint64_t i = 0, end = 0; ok && i < rows.count; i++) {
        uint32_t before = pick;
        end += rows.items[i].rows;
        while (pick < picks && (pick + 0.5) * stretch < (double)end)
            pick++;
        if (pick == before)
            continue;
        dataset_clear(&gathered.fetched);
        ok = fetch(submission, &rows.items[i], true, &gathered.fetched, err) &&
             pick_rows(&gathered, MIN((pick - before) * rows_per_pick, BATCH_ROWS), err);
    }
    return gathered_finish(&gathered, ok, sample, err);
}

bool rows_to_sink(Submission *submission, const Schema *schema, Segments rows, Sink *sink, Error *err)
{
    Gathered shown = gathered_new(submission, schema);
    Piece *piece = piece_new(sink);
    bool ok = true;
    for (uint32_t i = 0; ok && i < rows.count; i++) {
        ok = fetch(submission, &rows.items[i], false, &shown.fetched, err);
        for (size_t at = 0; ok && at < shown.fetched.count; at++) {
            Batch batch;
            ok =
                gathered_block(&shown, at, &batch, err) && piece_add(piece, &batch, err) &&
                (piece_size(piece) < HELD_BYTES || (sink_write(sink, piece, err) && sink_release(sink, err)));
        }
        dataset_clear(&shown.fetched);
    }
    ok = ok && sink_write(sink, piece, err);
    piece_free(piece);
    arena_free(&shown.scratch);
    return ok;
}
