/* tests/fuzz/detect_and_scan_fuzz.c: any bytes are read as a table or refused with a message, and the outcome
 * is the same in one split as in many. The first byte chooses the options, and the rest is the file. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compare.h"
#include "formats/scan.h"

#define RESTARTS_FOR_A_COLUMN 100

typedef struct Outcome {
    uint64_t rows, hash;
    ErrorKind fault;
} Outcome;

static char path[32];
static int descriptor;

int LLVMFuzzerInitialize(void)
{
    descriptor = memfd_create("table", 0);
    assert(descriptor >= 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    memory_set_budget(256 * MIB);
    return 0;
}

static bool hash_batch(SplitReader *reader, uint32_t columns, uint32_t count, Outcome *outcome, Error *err)
{
    uint64_t hashes[BATCH_ROWS] = { 0 };
    Arena arena = { 0 };
    bool ok = true;
    for (uint32_t column = 0; ok && column < columns; column++) {
        Vector vector;
        ok = reader_column(reader, column, NULL, count, &arena, &vector, err);
        if (ok)
            hash_vector(&vector, count, hashes);
    }
    for (uint32_t row = 0; row < count; row++)
        outcome->hash = hash_mix(outcome->hash, hashes[row]);
    outcome->rows += count;
    arena_free(&arena);
    return ok;
}

static bool read_split(SplitReader *reader, Split *split, uint32_t columns, Outcome *outcome, Error *err)
{
    uint32_t count = 1;
    bool ok = reader_start(reader, split, err);
    while (ok && count)
        ok = reader_next(reader, &count, err) && (!count || hash_batch(reader, columns, count, outcome, err));
    reader_stop(reader);
    return ok;
}

static bool read_splits(Scan *scan, uint32_t columns, Outcome *outcome, Error *err)
{
    SplitReader *reader = reader_new(scan);
    bool ok = true;
    for (Split *split; ok && (ok = scan_next_split(scan, &split, err)) && split;) {
        Outcome with_split = *outcome;
        ok = read_split(reader, split, columns, &with_split, err);
        bool is_confirmed = scan_confirm(scan, split);
        if (is_confirmed && !ok)
            scan_explain_failure(scan, split, err);
        split_free(scan, split);
        if (is_confirmed)
            *outcome = with_split;
        else
            scan_stop_guessing(scan, false);
        ok = ok || !is_confirmed;
    }
    reader_free(reader);
    return ok;
}

static Outcome scan_once(Source *source, const Settings *settings)
{
    ScanColumn *columns = MEMORY_NEW(ScanColumn, source->column_count);
    for (uint32_t i = 0; i < source->column_count; i++)
        columns[i].index = i;
    const uint32_t files[] = { 0, 1 };
    Scan *scan = scan_open(source, files, source->file_count, columns, source->column_count, settings);
    Outcome outcome = { 0 };
    Error err = { 0 };
    if (!read_splits(scan, source->column_count, &outcome, &err)) {
        assert(err.kind != ERR_NONE && *err.message);
        outcome = (Outcome){ .fault = err.kind };
    }
    scan_close(scan);
    memory_free(columns);
    return outcome;
}

static void check_restored_copy(const Source *source, const SourceRequest *request, const Settings *settings,
                                Outcome expected)
{
    Buffer image = { 0 };
    Error err;
    source_save(source, &image);
    Source *copy = source_restore(request, settings, image.data, image.size, &err);
    buffer_free(&image);
    Outcome outcome = scan_once(copy, settings);
    assert(outcome.fault == expected.fault && outcome.hash == expected.hash);
    source_close(copy);
}

static Outcome read_table(const SourceRequest *request, size_t split_size)
{
    Settings settings = {
        .threads = 1, .memory = memory_budget(), .temp_dir = "/tmp", .split_size = split_size
    };
    Error err = { 0 };
    Source *source = source_open(request, &settings, &err);
    if (!source) {
        assert(err.kind != ERR_NONE && *err.message);
        return (Outcome){ .fault = err.kind };
    }
    Outcome outcome = scan_once(source, &settings);
    for (uint32_t restarts = 0; outcome.fault == ERR_RESTART; restarts++) {
        assert(restarts < RESTARTS_FOR_A_COLUMN * source->column_count);
        outcome = scan_once(source, &settings);
    }
    if (!split_size)
        check_restored_copy(source, request, &settings, outcome);
    source_close(source);
    return outcome;
}

static SourceRequest request_for(uint8_t options)
{
    static const char *paths[] = { path, path }, *names[] = { "a", "b" };
    SourceRequest request = { .paths = { paths, options & 1 ? 2 : 1, 2 },
                              .skip_bad_rows = options & 2,
                              .null_padding = options & 4,
                              .skip_footer = options & 8 ? 1 : 0 };
    switch (options >> 4) {
    case 1:
        request.names = (NameList){ names, 2, 2 };
        break;
    case 2:
        request.used_names = (NameList){ names, 2, 2 };
        break;
    case 3:
        request.delimiter = "::";
        break;
    case 4:
        request.delimiter = "whitespace";
        break;
    case 5:
        request.kind = SOURCE_LINES;
        break;
    case 6:
        request.kind = SOURCE_REGEX;
        request.pattern = "^(?<a>[^,]*),(?<b>\\d+)?";
        break;
    case 7:
        request.encoding = "gbk";
        break;
    case 8:
        request.union_by_name = true;
        break;
    case 9:
        request.comment = "#";
        request.skip = 1;
        break;
    default:
        break;
    }
    return request;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data + 1, size - 1, 0) != (ssize_t)size - 1)
        abort();
    SourceRequest request = request_for(*data);
    Outcome whole = read_table(&request, 0), pieces = read_table(&request, 1 + size / 5);
    assert(whole.fault == pieces.fault && whole.rows == pieces.rows && whole.hash == pieces.hash);
    return 0;
}
