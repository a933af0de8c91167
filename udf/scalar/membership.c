/* udf/scalar/membership.c: IN with a list. Constant items become a set once; any other list is an OR of
 * equalities. */
#include "base/compare.h"
#include "udf/scalar/comparison.h"
#include "udf/scalar/families.h"

/* Up to here, a vectorised comparison with each item is faster than hashing. */
#define FEW_ITEMS 6

typedef struct Slot {
    uint32_t item; /* Counted from 1; 0 is free. */
    uint32_t hash;
} Slot;

typedef struct ValueSet {
    Vector items;
    uint32_t count;
    bool has_null;
    Slot *slots;
    uint32_t slot_mask;
} ValueSet;

static uint64_t *hash_rows(Arena *arena, const Vector *vector, uint32_t count)
{
    uint64_t *hashes = ARENA_RAW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        hashes[i] = HASH_SEED;
    hash_vector(vector, count, hashes);
    return hashes;
}

/* The slot that holds this value, or the free one where it belongs. */
static ALWAYS_INLINE Slot *find_slot(const ValueSet *set, const Vector *vector, uint32_t row, uint64_t hash)
{
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        Slot *slot = &set->slots[at & set->slot_mask];
        if (!slot->item)
            return slot;
        if (slot->hash == (uint32_t)hash &&
            compare_values(vector->type, vector_at(vector, row), vector_at(&set->items, slot->item - 1)) == 0)
            return slot;
    }
}

static const ValueSet *build_set(Arena *arena, const Expr *const *items, uint32_t count)
{
    ValueSet *set = ARENA_NEW(arena, ValueSet, 1);
    set->items = vector_new(arena, items[0]->type, count);
    for (uint32_t i = 0; i < count; i++) {
        if (items[i]->value.is_null)
            set->has_null = true;
        else
            vector_set(arena, &set->items, count, set->count++, &items[i]->value);
    }
    if (set->count <= FEW_ITEMS)
        return set;

    /* A sparse table ends most probes at a free slot, which the branch predictor expects. */
    set->slot_mask = (1U << bit_width(MAX(2 * set->count, MIN(32 * set->count, 2047U)))) - 1;
    set->slots = ARENA_NEW(arena, Slot, set->slot_mask + 1);
    const uint64_t *hashes = hash_rows(arena, &set->items, set->count);
    for (uint32_t i = 0; i < set->count; i++)
        *find_slot(set, &set->items, i, hashes[i]) = (Slot){ i + 1, (uint32_t)hashes[i] };
    return set;
}

static void test_each_item(ScalarCall *call, const ValueSet *set)
{
    uint32_t count = call->count;
    uint8_t *restrict found = memset(call->result.values, 0, count), equal[BATCH_ROWS];
    for (uint32_t k = 0; k < set->count; k++) {
        Vector item = vector_slice(&set->items, k);
        item.constant = true;
        compare_vectors(IF_EQUAL, &call->args[0], &item, count, equal);
        for (uint32_t i = 0; i < count; i++)
            found[i] |= equal[i];
    }
}

static bool run_in(ScalarCall *call)
{
    const ValueSet *set = call->bound;
    uint8_t *found = call->result.values;
    if (set->slots) {
        const uint64_t *hashes = hash_rows(call->arena, &call->args[0], call->count);
        for (uint32_t i = 0; i < call->count; i++)
            found[i] = find_slot(set, &call->args[0], i, hashes[i])->item != 0;
    } else {
        test_each_item(call, set);
    }
    for (uint32_t i = 0; set->has_null && i < call->count; i++)
        if (!found[i])
            call_set_null(call, i);
    return true;
}

static bool bind_equalities(ScalarBinding *binding)
{
    uint32_t count = binding->arg_count - 1;
    const Expr **tests = ARENA_RAW(binding->arena, const Expr *, count);
    for (uint32_t i = 0; i < count; i++) {
        tests[i] = binding_binary(binding, "=", binding->args[0], binding->args[i + 1]);
        if (!tests[i])
            return false;
    }
    return binding_replace(binding,
                           expr_lazy(binding->arena, EXPR_OR, tests, count, binding->span, binding->err));
}

static bool items_are_constant(const ScalarBinding *binding)
{
    for (uint32_t i = 1; i < binding->arg_count; i++)
        if (binding->args[i]->kind != EXPR_CONSTANT)
            return false;
    return true;
}

static bool bind_in(ScalarBinding *binding)
{
    if (!items_are_constant(binding) || binding->arg_count == 2)
        return bind_equalities(binding);
    if (!exprs_unify_compared(binding->arena, binding->args, binding->arg_count, binding->span, binding->err))
        return false;
    if (!items_are_constant(binding)) /* One does not convert. */
        return bind_equalities(binding);
    binding->absorbed = binding->arg_count - 1;
    const ValueSet *set = build_set(binding->arena, binding->args + 1, binding->absorbed);
    if (!set->slots && set->items.type.id != TYPE_LIST)
        binding->flags |= FN_CHEAP;
    binding->bound = set;
    return true;
}

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "in", .args = { TYPE_ANY, TYPE_ANY }, .result = TYPE_BOOL, .flags = FN_VARIADIC, .bind = bind_in,
      .run = run_in,
      .help = { "x, item", "Whether x equals an item; NULL, not false, if some item is NULL.", "2 IN (1, 2, 3)",
                "true" } },
};
/* clang-format on */

const ScalarFamily membership_functions = { "conditions", rows, COUNT_OF(rows) };
