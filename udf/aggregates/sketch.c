/* udf/aggregates/sketch.c: approx_count_distinct, by a HyperLogLog sketch that starts as a small hash set.
 *
 * A mark is 26 bits of a value's hash, then the length of the run of zeros in its lower bits. Up to
 * SET_LIMIT marks are kept as they are, so a small group takes little memory and its count is nearly always
 * exact. Beyond that, the top bits of a mark choose a register, which keeps the longest run: the standard
 * error is 1.6%. Either form depends only on the set of values. */
#include <math.h>

#include "base/compare.h"
#include "base/simd.h"
#include "udf/aggregates/function.h"

#define REGISTER_BITS 12
#define REGISTERS (1 << REGISTER_BITS)
#define RUN_BITS 6
#define LONGEST_WEIGHED (63 - REGISTER_BITS)
#define SET_LIMIT 512 /* Half the slots that fill as many bytes as the registers. */
#define PREFETCH_ROWS 48
#define FIRST_SLOTS 4 /* The fewest whose bytes are not inline in a Text. */

typedef struct Sketch {
    Text bytes;     /* The registers, or the slots of the set. Changed in place. */
    uint64_t marks; /* In the set; more than SET_LIMIT once there are registers. */
} Sketch;

static uint32_t mark_of(uint64_t hash)
{
    uint32_t run = (uint32_t)__builtin_ctzll(hash | UINT64_C(1) << (64 - REGISTER_BITS)) + 1;
    return (uint32_t)(hash >> (32 + RUN_BITS)) << RUN_BITS | run;
}

static bool has_registers(const Sketch *sketch)
{
    return sketch->marks > SET_LIMIT;
}

static uint32_t slot_count(const Sketch *sketch)
{
    return text_length(&sketch->bytes) / sizeof(uint32_t);
}

static uint32_t slot_at(const Sketch *sketch, uint32_t slot)
{
    uint32_t mark;
    memcpy(&mark, sketch->bytes.pointer + slot * sizeof mark, sizeof mark); /* Unaligned once shipped. */
    return mark;
}

/* The slot that holds the mark, or else the empty one where it belongs. */
static uint32_t find_slot(const Sketch *sketch, uint32_t mark)
{
    uint32_t mask = slot_count(sketch) - 1, slot = mark >> RUN_BITS & mask;
    while (slot_at(sketch, slot) && slot_at(sketch, slot) != mark)
        slot = (slot + 1) & mask;
    return slot;
}

static ALWAYS_INLINE void raise_register(Sketch *sketch, uint32_t mark)
{
    uint8_t *longest = (uint8_t *)sketch->bytes.pointer + (mark >> (32 - REGISTER_BITS));
    uint8_t run = mark & ((1 << RUN_BITS) - 1);
    *longest = MAX(*longest, run);
}

static ALWAYS_INLINE void place_mark(Sketch *sketch, uint32_t mark)
{
    if (has_registers(sketch)) {
        raise_register(sketch, mark);
        return;
    }
    uint32_t slot = find_slot(sketch, mark);
    sketch->marks += !slot_at(sketch, slot);
    memcpy((char *)sketch->bytes.pointer + slot * sizeof mark, &mark, sizeof mark);
}

static void sketch_grow(Sketch *sketch, bool to_registers, Arena *arena)
{
    Sketch old = *sketch;
    size_t size = to_registers ? REGISTERS : MAX(FIRST_SLOTS, 4 * slot_count(&old)) * sizeof(uint32_t);
    *sketch = (Sketch){ text_long(arena_zalloc(arena, size), size), to_registers ? SET_LIMIT + 1 : 0 };
    uint32_t marks[SET_LIMIT + 1], count = 0;
    for (uint32_t slot = 0; slot < slot_count(&old); slot++)
        count += (marks[count] = slot_at(&old, slot)) != 0;
    for (uint32_t i = 0; i < count; i++)
        place_mark(sketch, marks[i]);
}

static ALWAYS_INLINE void sketch_add(Sketch *sketch, uint32_t mark, Arena *arena)
{
    if (has_registers(sketch)) {
        raise_register(sketch, mark);
    } else if (2 * sketch->marks < slot_count(sketch)) {
        place_mark(sketch, mark);
    } else if (sketch->marks == 0 || !slot_at(sketch, find_slot(sketch, mark))) {
        sketch_grow(sketch, sketch->marks == SET_LIMIT, arena);
        place_mark(sketch, mark);
    }
}

/* Where sketch_add() will look first. Many groups' sketches outgrow the cache. */
static ALWAYS_INLINE const char *place_of_mark(const Sketch *sketch, uint32_t mark)
{
    if (has_registers(sketch))
        return sketch->bytes.pointer + (mark >> (32 - REGISTER_BITS));
    return sketch->marks ? sketch->bytes.pointer + (mark >> RUN_BITS & (slot_count(sketch) - 1)) * sizeof mark
                         : NULL;
}

static bool sketch_update(void *states, AggregateInput in)
{
    uint64_t hashes[BATCH_ROWS];
    for (size_t i = 0; i < in.count; i++)
        hashes[i] = HASH_SEED;
    hash_vector(&in.args[0], in.count, hashes);
    /* One round leaves neighbouring integers too evenly spread to pass for random. */
    uint32_t marks[BATCH_ROWS];
    for (size_t i = 0; i < in.count; i++)
        marks[i] = mark_of(hash_mix(HASH_SEED, hashes[i]));
    for (size_t i = 0; i < in.count; i++) {
        if (i + PREFETCH_ROWS < in.count)
            prefetch(place_of_mark(state_of(states, in, i + PREFETCH_ROWS), marks[i + PREFETCH_ROWS]));
        sketch_add(state_of(states, in, i), marks[i], in.context->arena);
    }
    return true;
}

static void merge_registers(uint8_t *restrict registers, const uint8_t *restrict source)
{
    for (size_t i = 0; i < REGISTERS; i++)
        registers[i] = MAX(registers[i], source[i]);
}

static bool sketch_merge(void *states, AggregateSources from)
{
    Arena *arena = from.context->arena;
    for (size_t i = 0; i < from.count; i++) {
        Sketch *sketch = (Sketch *)states + from.groups[i], source = ((const Sketch *)from.states)[i];
        if (has_registers(&source)) {
            if (!has_registers(sketch))
                sketch_grow(sketch, true, arena);
            merge_registers((uint8_t *)sketch->bytes.pointer, (const uint8_t *)source.bytes.pointer);
            continue;
        }
        for (uint32_t slot = 0; slot < slot_count(&source); slot++)
            if (slot_at(&source, slot))
                sketch_add(sketch, slot_at(&source, slot), arena);
    }
    return true;
}

/* What the empty registers weigh in Ertl's estimator, given their share: x + x^2 + 2x^4 + 4x^8 + ... */
static double empty_weight(double share)
{
    double weight = share;
    for (int doublings = 0; doublings < 32; doublings++) {
        share *= share;
        weight += ldexp(share, doublings);
    }
    return weight;
}

typedef struct Weights {
    uint64_t runs; /* The sum of 2^(LONGEST_WEIGHED - run) over the registers that are not empty. */
    uint64_t empty;
} Weights;

SIMD_KERNEL(Weights, weigh, (const uint8_t *registers), (registers))
{
    uint64_t all = 0, empty = 0;
    for (size_t i = 0; i < REGISTERS; i++) {
        uint64_t run = registers[i];
        all += UINT64_C(1) << LONGEST_WEIGHED >> run;
        empty += run == 0;
    }
    return (Weights){ all - (empty << LONGEST_WEIGHED), empty };
}

static int64_t estimate(const uint8_t *registers)
{
    Weights weights = weigh(registers);
    double weight = ldexp((double)weights.runs, -LONGEST_WEIGHED) +
                    REGISTERS * empty_weight((double)weights.empty / REGISTERS);
    return llround((double)REGISTERS * REGISTERS / (2 * M_LN2 * weight));
}

static bool sketch_finish(const void *states, AggregateOutput out)
{
    const Sketch *sketches = states;
    for (size_t i = 0; i < out.count; i++)
        ((int64_t *)out.values)[i] = has_registers(&sketches[i])
                                         ? estimate((const uint8_t *)sketches[i].bytes.pointer)
                                         : (int64_t)sketches[i].marks;
    return true;
}

static bool sketch_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = {
        .state_size = sizeof(Sketch), .update = sketch_update, .merge = sketch_merge, .finish = sketch_finish
    };
    binding->aggregate->text_count = 1;
    binding->aggregate->ignores_duplicates = true;
    return aggregate_use(binding, &kernels, TYPE(TYPE_BIGINT));
}

static const AggregateFunction rows[] = {
    { { .name = "approx_count_distinct",
        .aliases = "approx_distinct",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary =
            "Estimates the number of different values, with a standard error of 1.6%, in 4 KiB a group.",
        .example = "approx_count_distinct(n % 7) FROM range(100) t(n)",
        .example_result = "7" },
      .bind = sketch_bind },
};

const AggregateFamily sketch_aggregates = { rows, COUNT_OF(rows) };
