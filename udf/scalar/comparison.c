/* udf/scalar/comparison.c: the comparison operators, greatest and least. */
#include "udf/scalar/comparison.h"

#include "base/compare.h"
#include "base/simd.h"
#include "udf/scalar/families.h"

static ALWAYS_INLINE uint8_t holds(unsigned outcomes, bool less, bool equal)
{
    uint8_t if_less = outcomes & 1, if_equal = outcomes >> 1 & 1, if_greater = outcomes >> 2 & 1;
    return if_greater ^ (less & (if_less ^ if_greater)) ^ (equal & (if_equal ^ if_greater));
}

SIMD_KERNEL(void, compare_integers,
            (unsigned outcomes, const int64_t *a, const int64_t *b, bool constant, uint32_t count,
             uint8_t *restrict results),
            (outcomes, a, b, constant, count, results))
{
    /* Every comparison is =, < or <=, or the opposite of one. */
    uint8_t outside = outcomes >> 2 & 1;
    unsigned inside = outside ? ~outcomes : outcomes;
    if (!constant && !(inside & IF_LESS)) {
        for (uint32_t i = 0; i < count; i++)
            results[i] = (a[i] == b[i]) ^ outside;
        return;
    }
    if (!constant) {
        bool swapped = inside & IF_EQUAL; /* a <= b is the opposite of b < a. */
        const int64_t *left = swapped ? b : a, *right = swapped ? a : b;
        for (uint32_t i = 0; i < count; i++)
            results[i] = (left[i] < right[i]) ^ (outside ^ swapped);
        return;
    }
    /* With a constant, it asks whether a value lies in one range. */
    if (!(inside & IF_EQUAL) && b[0] == INT64_MIN) {
        memset(results, outside, count);
        return;
    }
    uint64_t low = (uint64_t)(inside & IF_LESS ? INT64_MIN : b[0]),
             span = (uint64_t)b[0] - !(inside & IF_EQUAL) - low;
    for (uint32_t i = 0; i < count; i++)
        results[i] = ((uint64_t)a[i] - low <= span) ^ outside;
}

SIMD_KERNEL(void, compare_doubles,
            (unsigned outcomes, const double *a, const double *b, uint32_t count, uint8_t *restrict results),
            (outcomes, a, b, count, results))
{
    for (uint32_t i = 0; i < count; i++) {
        bool a_nan = a[i] != a[i], b_nan = b[i] != b[i];
        results[i] = holds(outcomes, (a[i] < b[i]) | (b_nan & !a_nan), (a[i] == b[i]) | (a_nan & b_nan));
    }
}

SIMD_KERNEL(void, equal_to_short_text,
            (const Text *texts, uint64_t first, uint64_t second, uint8_t negated, uint32_t count,
             uint8_t *restrict results),
            (texts, first, second, negated, count, results))
{
    for (uint32_t i = 0; i < count; i++)
        results[i] = (((texts[i].words[0] ^ first) | (texts[i].words[1] ^ second)) == 0) ^ negated;
}

static void compare_texts(unsigned outcomes, const Text *a, const Text *b, size_t step, uint32_t count,
                          uint8_t *results)
{
    uint8_t negated = outcomes == (IF_LESS | IF_GREATER);
    if (outcomes != IF_EQUAL && !negated) {
        for (uint32_t i = 0; i < count; i++)
            results[i] = outcomes >> (text_compare(&a[i], &b[i * step]) + 1) & 1;
    } else if (step == 0 && !text_is_long(b)) {
        equal_to_short_text(a, b->words[0], b->words[1], negated, count, results);
    } else {
        for (uint32_t i = 0; i < count; i++)
            results[i] = text_equal(&a[i], &b[i * step]) ^ negated;
    }
}

static void compare_any(unsigned outcomes, const Vector *left, const Vector *right, uint32_t count,
                        uint8_t *results)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = right->constant ? 0 : i;
        bool is_null = vector_is_null(left, i) || vector_is_null(right, other);
        int order = is_null ? 0 : compare_values(left->type, vector_at(left, i), vector_at(right, other));
        results[i] = outcomes >> (order + 1) & 1;
    }
}

void compare_vectors(unsigned outcomes, const Vector *left, const Vector *right, uint32_t count,
                     uint8_t *results)
{
    Storage storage = type_storage(left->type);
    size_t step = !right->constant;
    if (storage == STORAGE_INT64) {
        compare_integers(outcomes, left->values, right->values, right->constant, count, results);
    } else if (storage == STORAGE_DOUBLE) {
        double repeated[BATCH_ROWS], first = *(const double *)right->values;
        for (uint32_t i = 0; right->constant && i < count; i++)
            repeated[i] = first;
        compare_doubles(outcomes, left->values, right->constant ? repeated : right->values, count, results);
    } else if (storage == STORAGE_INT128) {
        const Int128 *a = left->values, *b = right->values;
        for (uint32_t i = 0; i < count; i++)
            results[i] = holds(outcomes, a[i] < b[i * step], a[i] == b[i * step]);
    } else if (left->type.id == TYPE_TEXT) {
        compare_texts(outcomes, left->values, right->values, step, count, results);
    } else {
        compare_any(outcomes, left, right, count, results);
    }
}

static bool run_comparison(ScalarCall *call)
{
    compare_vectors((unsigned)call->function->variant, &call->args[0], &call->args[1], call->count,
                    call->result.values);
    return true;
}

static bool run_distinct(ScalarCall *call)
{
    const Vector *left = &call->args[0], *right = &call->args[1];
    uint8_t *results = call->result.values, negated = call->function->variant != IF_EQUAL;
    run_comparison(call);
    if (!left->nulls && !right->nulls)
        return true;
    const uint8_t *left_nulls = null_flags(left), *right_nulls = null_flags(right);
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        uint8_t equal = (results[i] ^ negated) & ~(left_nulls[i] | right_nulls[i]);
        results[i] = (equal | (left_nulls[i] & right_nulls[i])) ^ negated;
    }
    return true;
}

static bool bind_comparison(ScalarBinding *binding)
{
    if (!exprs_unify_compared(binding->arena, binding->args, 2, binding->span, binding->err))
        return false;
    if (binding->args[0]->type.id == TYPE_LIST)
        binding->flags &= ~FN_CHEAP;
    return true;
}

static ALWAYS_INLINE void replace_flagged(char *target, const char *source, size_t width,
                                          const uint8_t *flags, uint32_t count)
{
    for (size_t i = 0; i < count; i++)
        memmove(target + i * width, (flags[i] ? source : target) + i * width, width);
}

/* The variant is the outcome for which a later argument displaces the best so far. */
static bool run_extreme(ScalarCall *call)
{
    uint32_t count = call->count;
    size_t width = type_width(call->result.type);
    Vector *best = &call->result;
    memcpy(best->values, call->args[0].values, count * width);
    best->nulls = call->args[0].nulls ? arena_copy(call->arena, call->args[0].nulls, count) : NULL;
    uint8_t *wins = ARENA_RAW(call->arena, uint8_t, count);
    for (uint32_t arg = 1; arg < call->arg_count; arg++) {
        const Vector *next = &call->args[arg];
        compare_vectors((unsigned)call->function->variant, next, best, count, wins);
        const uint8_t *best_nulls = null_flags(best), *next_nulls = null_flags(next);
        for (uint32_t i = 0; i < count; i++)
            wins[i] = (wins[i] | best_nulls[i]) & ~next_nulls[i];
        uint8_t *still_null = best->nulls;
        for (uint32_t i = 0; still_null && i < count; i++)
            still_null[i] &= ~wins[i];
        if (width == 8)
            replace_flagged(best->values, next->values, 8, wins, count);
        else
            replace_flagged(best->values, next->values, width, wins, count);
    }
    return true;
}

static bool bind_extreme(ScalarBinding *binding)
{
    if (!exprs_unify(binding->arena, binding->args, binding->arg_count, binding->span, binding->err))
        return false;
    binding->result = binding->args[0]->type;
    return true;
}

#define PAIR .args = { TYPE_ANY, TYPE_ANY }, .result = TYPE_BOOL, .bind = bind_comparison
#define OPERATOR PAIR, .flags = FN_CHEAP | FN_SINGLE_CONSTANT, .run = run_comparison
#define DISTINCT PAIR, .flags = FN_CHEAP | FN_SINGLE_CONSTANT | FN_SEES_NULLS, .run = run_distinct
#define EXTREME .args = { TYPE_ANY }, .result = TYPE_ANY, .bind = bind_extreme, .run = run_extreme

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "=", OPERATOR, .variant = IF_EQUAL, .help = { NULL, "Equal.", "1 = 1.0", "true" } },
    { .name = "<>", OPERATOR, .variant = IF_LESS | IF_GREATER,
      .help = { NULL, "Not equal; also written !=.", "'a' <> 'A'", "true" } },
    { .name = "<", OPERATOR, .variant = IF_LESS,
      .help = { NULL, "Less. Text is ordered by code point.", "'Z' < 'a'", "true" } },
    { .name = "<=", OPERATOR, .variant = IF_LESS | IF_EQUAL,
      .help = { NULL, "Less or equal.", "2 <= 1", "false" } },
    { .name = ">", OPERATOR, .variant = IF_GREATER, .help = { NULL, "Greater.", "[2] > [1, 5]", "true" } },
    { .name = ">=", OPERATOR, .variant = IF_GREATER | IF_EQUAL,
      .help = { NULL, "Greater or equal.", "DATE '2024-03-01' >= '2024-02-29'", "true" } },
    { .name = "is_distinct_from", DISTINCT, .variant = IF_LESS | IF_GREATER,
      .help = { "a, b", "Not equal, with NULL as a value.", "1 IS DISTINCT FROM NULL", "true" } },
    { .name = "is_not_distinct_from", DISTINCT, .variant = IF_EQUAL,
      .help = { "a, b", "Equal, with NULL as a value.", "NULL IS NOT DISTINCT FROM NULL", "true" } },
    { .name = "greatest", EXTREME, .flags = FN_VARIADIC | FN_SEES_NULLS, .variant = IF_GREATER,
      .help = { "x", "The largest argument that is not NULL.", "greatest(1, NULL, 3)", "3" } },
    { .name = "least", EXTREME, .flags = FN_VARIADIC | FN_SEES_NULLS, .variant = IF_LESS,
      .help = { "x", "The smallest argument that is not NULL.", "least(2, NULL, 3)", "2" } },
    { .name = "greatest_strict", EXTREME, .flags = FN_VARIADIC, .variant = IF_GREATER,
      .help = { "x", "The largest argument, or NULL if any is NULL.", "greatest_strict(1, 3)", "3" } },
    { .name = "least_strict", EXTREME, .flags = FN_VARIADIC, .variant = IF_LESS,
      .help = { "x", "The smallest argument, or NULL if any is NULL.", "least_strict(2, 3)", "2" } },
};
/* clang-format on */

const ScalarFamily comparison_functions = { "conditions", rows, COUNT_OF(rows) };
