#include "cluster/pass.h"

#include "runtime/shuffle/layout.h"

/* A reducer partitions its rows again, and must not find that they all hash alike. */
#define ENGINE_SALT 0x5851F42D4C957F2D

static void wire_sized(Wire *wire, Bytes *bytes)
{
    wire_bytes(wire, &bytes->data, &bytes->size);
}

static void wire_names(Wire *wire, NameList *names)
{
    WIRE_ARRAY(wire, *names);
    for (uint32_t i = 0; i < names->count; i++)
        wire_string(wire, &names->items[i]);
}

void shipment_wire(Wire *wire, Shipment *shipment)
{
    wire_sized(wire, &shipment->recipe);
    wire_string(wire, &shipment->folder);
    wire_names(wire, &shipment->plugins);
    WIRE_ARRAY(wire, shipment->files);
    for (uint32_t i = 0; i < shipment->files.count; i++) {
        wire_string(wire, &shipment->files.items[i].name);
        wire_sized(wire, &shipment->files.items[i].content);
    }
}

void pass_wire(Wire *wire, Pass *pass)
{
    WIRE(wire, *pass);
    WIRE_ARRAY(wire, pass->broadcasts);
    for (uint32_t i = 0; i < pass->broadcasts.count; i++)
        WIRE_ARRAY(wire, pass->broadcasts.items[i].rows);
    WIRE_ARRAY(wire, pass->sample);
    _Static_assert(sizeof(Destination) == 32, "wire each of a destination's pointers");
    wire_string(wire, &pass->destination.path);
    wire_string(wire, &pass->destination.delimiter);
}

void task_spec_wire(Wire *wire, TaskSpec *spec)
{
    WIRE(wire, *spec);
    wire_sized(wire, &spec->split);
    WIRE_ARRAY(wire, spec->sides[0]);
    WIRE_ARRAY(wire, spec->sides[1]);
}

void task_report_wire(Wire *wire, TaskReport *report)
{
    WIRE(wire, *report);
    WIRE_ARRAY(wire, report->rows);
    wire_sized(wire, &report->split);
    wire_names(wire, &report->notes);
    WIRE_ARRAY(wire, report->parts);
    for (uint32_t i = 0; i < report->parts.count; i++)
        wire_string(wire, &report->parts.items[i].name);
    WIRE_ARRAY(wire, report->mappers);
    for (uint32_t i = 0; i < report->mappers.count; i++)
        wire_sized(wire, &report->mappers.items[i]);
}

Partitioner pass_partitioner(const Pass *pass, const Plan *plan, uint32_t side, Arena *arena)
{
    const Job *job = &plan->jobs.items[pass->job];
    if (pass->kind == PASS_WRITE) {
        uint32_t first = shape_first_key(&plan->result), count = job->output.count - first;
        SortKey *keys = ARENA_NEW(arena, SortKey, count);
        for (uint32_t i = 0; i < count; i++)
            keys[i].column = first + i;
        return (Partitioner){ .schema = &job->output, .keys = keys, .key_count = count };
    }
    ShuffleLayout layout = shuffle_layout(arena, job, side);
    return (Partitioner){ .schema = arena_copy(arena, &layout.schema, sizeof layout.schema),
                          .keys = layout.keys,
                          .key_count = layout.partition_keys,
                          .by_hash = job->reducer == REDUCE_JOIN,
                          .salt = ENGINE_SALT };
}

uint64_t rows_wanted(const Job *job)
{
    return job->offset + MIN(job->limit, NO_LIMIT - job->offset);
}

/* A leading filter decides which fields are parsed at all, so it must stay with the scan. */
uint32_t scanned_steps(const JobInput *input)
{
    const Operator *steps = input->mapper.items;
    uint32_t count = 0;
    while (count < input->mapper.count && (steps[count].kind == OP_FILTER || steps[count].kind == OP_PROJECT))
        count++;
    return count;
}

const Schema *scanned_schema(const JobInput *input)
{
    uint32_t steps = scanned_steps(input);
    return steps ? &input->mapper.items[steps - 1].output : &input->schema;
}

Scan *shipped_scan_open(const JobInput *input, const Settings *settings)
{
    Scan *scan = scan_open(input->source, input->files.items, input->files.count, input->scan_columns.items,
                           input->scan_columns.count, settings);
    scan_ship_splits(scan);
    return scan;
}
