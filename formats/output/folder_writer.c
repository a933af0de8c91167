#include "formats/output/folder_writer.h"

#include "base/cancel.h"
#include "formats/output/destination.h"
#include "formats/output/job_folder.h"
#include "formats/output/staging.h"

#define FOLDERS_MADE_AT_ONCE 256
#define MOST_HELD_BYTES (64 * MIB)

typedef struct OpenPart {
    File file;
    Document document;
    uint32_t index; /* In `parts`. */
} OpenPart;

struct FolderWriter {
    const Destination *destination;
    Routing routing;
    uint32_t part_count; /* Of numbered parts; 0 for name=value folders. */
    Arena arena;
    Staging staging;
    const char *ending, *folder;
    ARRAY(PartSummary) parts;
    /* Runs of further folders wait here while they are small, so that a key with far too many values is
     * refused before all their folders are made. */
    Arena held_arena;
    ARRAY(PieceRun) held;
    uint32_t held_folders;
    uint32_t open_count;
    OpenPart open[];
};

/* Few parts are flushed one by one. Many, and the folders that hold them, are flushed together at the end. */
static bool flushes_each_part(const FolderWriter *writer)
{
    return writer->routing == ROUTE_ONE_FILE || writer->routing == ROUTE_ANY_ORDER;
}

static bool finish_part(FolderWriter *writer, OpenPart *part, Error *err)
{
    if (part->file.descriptor < 0)
        return true;
    writer->parts.items[part->index].rows = part->document.rows;
    return document_finish(&part->document, err) &&
           (!flushes_each_part(writer) || file_sync(&part->file, err)) && file_close_output(&part->file, err);
}

static bool start_part(FolderWriter *writer, OpenPart *part, const char *name, Error *err)
{
    if (!cancel_check(err) || !finish_part(writer, part, err))
        return false;
    part->index = writer->parts.count;
    ARRAY_PUSH(&writer->arena, writer->parts, (PartSummary){ .name = name });
    return staging_create(&writer->staging, name, &part->file, err);
}

/* Starts each numbered part up to `last`, so that those without rows exist too. */
static bool start_parts_through(FolderWriter *writer, uint32_t last, Error *err)
{
    for (uint32_t next = writer->parts.count; next <= last; next++)
        if (!start_part(writer, &writer->open[next % writer->open_count],
                        job_folder_part_name(&writer->arena, "", next, writer->ending), err))
            return false;
    return true;
}

static bool has_room_for_folder(const FolderWriter *writer, Error *err)
{
    if (writer->parts.count + writer->held_folders < MAX_PARTS)
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "PARTITION BY gives more than %d folders, which is the limit",
              MAX_PARTS);
    return error_hint(err, "Partition by a coarser value, or use PARTITION BY ... INTO n.");
}

static bool start_key_folder(FolderWriter *writer, const char *folder, Error *err)
{
    if (!has_room_for_folder(writer, err))
        return false;
    writer->folder = arena_strdup(&writer->arena, folder);
    /* NULL and the empty string do not sort together, but share a folder: the later gets the next number. */
    for (uint32_t number = 0;; number++) {
        const char *name = job_folder_part_name(&writer->arena, folder, number, writer->ending);
        if (!staging_holds(&writer->staging, name))
            return start_part(writer, writer->open, name, err);
    }
}

FolderWriter *folder_writer_open(const Destination *destination, const ResultShape *shape,
                                 const RowFormat *format, Compressor *compressor, Error *err)
{
    Routing routing = routing_for(shape, true);
    uint32_t open_count = routing == ROUTE_ANY_ORDER ? shape->part_count : 1;
    FolderWriter *writer = memory_zalloc(sizeof(FolderWriter) + open_count * sizeof(OpenPart));
    *writer = (FolderWriter){ .destination = destination,
                              .routing = routing,
                              .part_count = routing == ROUTE_SORTED_FOLDERS ? 0 : MAX(shape->part_count, 1),
                              .staging = NO_STAGING,
                              .folder = "",
                              .open_count = open_count };
    writer->ending = destination_part_ending(&writer->arena, destination);
    for (OpenPart *part = writer->open; part < writer->open + open_count; part++) {
        part->file.descriptor = -1;
        part->document =
            (Document){ format, .outlet = { put_in_file, &part->file, .compressor = compressor } };
    }
    /* Which name=value folders this run writes is known only at its end. */
    bool may_drop = destination->overwrite || routing == ROUTE_SORTED_FOLDERS;
    if (job_folder_check(destination->path, may_drop, NULL, 0, err) &&
        staging_open_folder(&writer->staging, destination->path, err))
        return writer;
    folder_writer_close(writer);
    return NULL;
}

static bool write_run(FolderWriter *writer, const PieceRun *run, Error *err)
{
    OpenPart *part = &writer->open[run->part % writer->open_count];
    if (writer->routing == ROUTE_SORTED_FOLDERS) {
        if (strcmp(run->folder, writer->folder) != 0 && !start_key_folder(writer, run->folder, err))
            return false;
    } else {
        if (!start_parts_through(writer, run->part, err))
            return false;
        assert(part->index == run->part);
    }
    return document_add(&part->document, run, err);
}

static bool write_held_runs(FolderWriter *writer, Error *err)
{
    writer->held_folders = 0;
    for (uint32_t i = 0; i < writer->held.count; i++)
        if (!write_run(writer, &writer->held.items[i], err))
            return false;
    memset(&writer->held, 0, sizeof writer->held);
    arena_free(&writer->held_arena);
    return true;
}

bool folder_writer_add(FolderWriter *writer, const PieceRun *run, Error *err)
{
    if (writer->routing != ROUTE_SORTED_FOLDERS || writer->parts.count != FOLDERS_MADE_AT_ONCE)
        return write_run(writer, run, err);
    Arena *arena = &writer->held_arena;
    if (arena->size + run->size > MIN(memory_budget() / 8, MOST_HELD_BYTES))
        return write_held_runs(writer, err) && write_run(writer, run, err);
    const char *last =
        writer->held.count ? writer->held.items[writer->held.count - 1].folder : writer->folder;
    bool is_new = strcmp(run->folder, last) != 0;
    if (is_new && !has_room_for_folder(writer, err))
        return false;
    writer->held_folders += is_new;
    PieceRun copy = *run;
    copy.folder = arena_strdup(arena, run->folder);
    copy.bytes = arena_copy(arena, run->bytes, run->size);
    ARRAY_PUSH(arena, writer->held, copy);
    return true;
}

bool folder_writer_commit(FolderWriter *writer, Error *err)
{
    if (!write_held_runs(writer, err))
        return false;
    if (writer->part_count && !start_parts_through(writer, writer->part_count - 1, err))
        return false;
    for (uint32_t i = 0; i < writer->open_count; i++)
        if (!finish_part(writer, &writer->open[i], err))
            return false;
    File success;
    const Destination *destination = writer->destination;
    return staging_create(&writer->staging, JOB_SUCCESS_NAME, &success, err) &&
           file_close_output(&success, err) &&
           (flushes_each_part(writer) || staging_sync_all(&writer->staging, err)) &&
           job_folder_check(destination->path, destination->overwrite, writer->parts.items,
                            writer->parts.count, err) &&
           cancel_check(err) && staging_commit(&writer->staging, err);
}

uint32_t folder_writer_parts(const FolderWriter *writer, const PartSummary **parts)
{
    *parts = writer->parts.items;
    return writer->parts.count;
}

void folder_writer_close(FolderWriter *writer)
{
    if (!writer)
        return;
    for (uint32_t i = 0; i < writer->open_count; i++) {
        file_close(&writer->open[i].file);
        outlet_free(&writer->open[i].document.outlet);
    }
    staging_close(&writer->staging);
    arena_free(&writer->held_arena);
    arena_free(&writer->arena);
    memory_free(writer);
}
