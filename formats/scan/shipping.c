/* formats/scan/shipping.c: splits that are read by another process, and come back with their outcome. */
#include "formats/scan/split.h"

void scan_ship_splits(Scan *scan)
{
    scan->ships = true;
    scan->exact = false;
}

static void wire_shape(Wire *wire, const Source *source, const FileShape **shape)
{
    bool exists = *shape != NULL;
    WIRE(wire, exists);
    if (!exists)
        return;
    FileShape copy = *shape ? **shape : (FileShape){ 0 };
    uint32_t fields = 0;
    while (fields < source->column_count && source->columns[fields].origin == COLUMN_FIELD)
        fields++;
    WIRE(wire, copy);
    wire_string(wire, &copy.layout.delimiter);
    wire_string(wire, &copy.layout.comment);
    WIRE_ITEMS(wire, copy.field_of, fields);
    if (!wire->out)
        *shape = arena_copy(wire->arena, &copy, sizeof copy);
}

static void wire_file(Scan *scan, ScanFile *file, Wire *wire)
{
    if (wire->out) {
        WIRE(wire, file->version);
        wire_shape(wire, scan->source, &file->shape);
        return;
    }
    /* What is known already is kept, so that the scan's memory does not grow with each split. */
    Arena *callers = wire->arena, discarded = { 0 };
    ScanFile arrived = { .index = file->index };
    wire->arena = file->shape ? &discarded : &scan->arena;
    WIRE(wire, arrived.version);
    wire_shape(wire, scan->source, &arrived.shape);
    wire->arena = callers;
    arena_free(&discarded);
    arrived.version.is_from_elsewhere = !path_is_remote(scan->source->files[file->index].path);
    if (!file->shape)
        *file = arrived;
}

void split_wire(Scan *scan, Split **wired, Wire *wire)
{
    if (!wire->out)
        *wired = MEMORY_NEW(Split, 1);
    Split *split = *wired;
    WIRE(wire, split->kind);
    WIRE(wire, split->file);
    WIRE(wire, split->file_count);
    WIRE(wire, split->start);
    WIRE(wire, split->end);
    WIRE(wire, split->first_line);
    WIRE(wire, split->facts);
    WIRE(wire, split->outcome);
    assert(split->kind != SPLIT_CHUNK && split->file + split->file_count <= scan->file_count);

    const char *misfit = split->misfit.data;
    size_t size = split->misfit.size;
    wire_bytes(wire, &misfit, &size);
    if (!wire->out) {
        buffer_append(&split->misfit, misfit, size);
        buffer_string(&split->misfit);
    }
    for (uint32_t i = 0; i < split->file_count; i++)
        wire_file(scan, &scan->files[split->file + i], wire);
}

SplitPlace split_place(const Scan *scan, const Split *split)
{
    const ScanFile *file = &scan->files[split->file];
    uint64_t size = split->kind == SPLIT_RANGE ? split->end - split->start : file->version.info.size;
    return (SplitPlace){ scan->source->files[file->index].path, split->start, size };
}

bool scan_correct(Scan *scan, Split *split, bool to_end_of_file)
{
    if (to_end_of_file)
        split->end = scan->files[split->file].shape->data_end;
    split->start = MIN(scan->confirmed.offset, split->end);
    split->first_line = scan->confirmed.line;
    split->facts.bytes = split->end - split->start;
    split->outcome = (SplitOutcome){ 0 };
    return split->start < split->end;
}
