/* udf/scalar/list_order.c: the list functions that compare elements: searching, sorting and sets. */
#include <stdlib.h>
#include <strings.h>

#include "base/compare.h"
#include "base/list.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"

/* Up to here, comparing every pair beats anything cleverer. */
#define SHORT_LIST 16

enum { SORT_DESCENDING = 1, SORT_NULLS_FIRST = 2 };

/* Neither is NULL. */
static inline int compare_rows(const Vector *a, uint32_t i, const Vector *b, uint32_t k)
{
    if (a->type.id == TYPE_TEXT)
        return text_compare((const Text *)a->values + i, (const Text *)b->values + k);
    if (a->type.id != TYPE_BIGINT)
        return compare_values(a->type, vector_at(a, i), vector_at(b, k));
    int64_t x = ((const int64_t *)a->values)[i], y = ((const int64_t *)b->values)[k];
    return (x > y) - (x < y);
}

static ALWAYS_INLINE bool element_equals(ListView list, uint32_t index, Type type, const void *value)
{
    Storage storage = type_storage(type);
    if (storage == STORAGE_INT64)
        return load_word(list.values + index * sizeof(int64_t)) == load_word(value);
    Value element;
    if (storage == STORAGE_TEXT)
        element.text = list_text_at(list, index);
    else
        memcpy(&element.wide, list.values + index * type_width(type), sizeof element.wide);
    return type.id == TYPE_TEXT ? text_equal(&element.text, value)
                                : compare_values(type, &element.wide, value) == 0;
}

/* Where the first element that equals the value is, from 1; or 0. A short list is read whole, from its end:
 * leaving the loop early costs more in mispredictions than it saves. */
static ALWAYS_INLINE uint32_t find_element(ListView list, Type type, const void *value)
{
    for (uint32_t first = 0; first < list.count; first += SHORT_LIST) {
        uint32_t found = 0;
        for (uint32_t k = MIN(first + SHORT_LIST, list.count); k > first; k--)
            found = (element_equals(list, k - 1, type, value) & !list.nulls[k - 1]) ? k : found;
        if (found)
            return found;
    }
    return 0;
}

static uint32_t find_null(ListView list)
{
    const uint8_t *found = memchr(list.nulls, 1, list.count);
    return found ? (uint32_t)(found - list.nulls) + 1 : 0;
}

static bool run_search(ScalarCall *call)
{
    Vector lists = call->args[0], wanted = call->args[1];
    uint32_t count = call->count;
    uint8_t *missing = ARENA_RAW(call->arena, uint8_t, count);
    int64_t *places = ARENA_RAW(call->arena, int64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        ListView list = list_view((const Text *)lists.values + i);
        places[i] = vector_is_null(&lists, i)    ? 0
                    : vector_is_null(&wanted, i) ? find_null(list)
                    : wanted.type.id == TYPE_BIGINT
                        ? find_element(list, TYPE(TYPE_BIGINT), (const int64_t *)wanted.values + i)
                        : find_element(list, wanted.type, vector_at(&wanted, i));
        missing[i] = places[i] == 0;
    }
    if (call->result.type.id == TYPE_BIGINT)
        call->result = (Vector){ .type = call->result.type, .values = places, .nulls = missing };
    else
        for (uint32_t i = 0; i < count; i++)
            ((uint8_t *)call->result.values)[i] = !missing[i];
    return true;
}

static bool bind_search(ScalarBinding *binding)
{
    const Expr *pair[] = {
        expr_column(binding->arena, 0, type_element(binding->args[0]->type), binding->span), binding->args[1]
    };
    if (!exprs_unify_compared(binding->arena, pair, 2, binding->span, binding->err))
        return false;
    binding->args[1] = pair[1];
    return binding_cast(binding, 0, type_list_of(pair[1]->type));
}

/* A list's elements, and their indexes in sorted order. Equal elements keep their order. */
typedef struct SortedList {
    ListBuilder list;
    unsigned order;
    uint32_t *indexes, capacity;
} SortedList;

static inline int compare_indexes(const void *left, const void *right, void *context)
{
    const SortedList *sorted = context;
    const Vector *elements = &sorted->list.elements;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order;
    if (elements->nulls[a] | elements->nulls[b])
        order = (elements->nulls[a] - elements->nulls[b]) * (sorted->order & SORT_NULLS_FIRST ? -1 : 1);
    else
        order = compare_rows(elements, a, elements, b) * (sorted->order & SORT_DESCENDING ? -1 : 1);
    return order ? order : (a > b) - (a < b);
}

static void sort_elements(SortedList *sorted)
{
    uint32_t count = sorted->list.count;
    if (sorted->capacity < sorted->list.capacity) {
        sorted->capacity = sorted->list.capacity;
        sorted->indexes = ARENA_RAW(sorted->list.call->arena, uint32_t, sorted->capacity);
    }
    uint32_t *indexes = sorted->indexes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = i;
        for (; count <= SHORT_LIST && at && compare_indexes(&indexes[at - 1], &i, sorted) > 0; at--)
            indexes[at] = indexes[at - 1];
        indexes[at] = i;
    }
    if (count > SHORT_LIST)
        qsort_r(indexes, count, sizeof *indexes, compare_indexes, sorted);
}

static bool run_sort(ScalarCall *call)
{
    SortedList sorted = { .list = list_builder(call), .order = *(const unsigned *)call->bound };
    ListBuilder result = list_builder(call);
    for (uint32_t i = 0; i < call->count; i++) {
        list_load(&sorted.list, &call_texts(call, 0)[i]);
        sort_elements(&sorted);
        for (uint32_t k = 0; k < sorted.list.count; k++)
            list_add_row(&result, &sorted.list.elements, sorted.indexes[k]);
        if (!list_finish(&result, i))
            return false;
    }
    return true;
}

static bool bind_sort(ScalarBinding *binding)
{
    static const struct {
        const char *words;
        unsigned set, cleared;
    } choices[] = { { "ASC", 0, SORT_DESCENDING },
                    { "DESC", SORT_DESCENDING, 0 },
                    { "NULLS FIRST", SORT_NULLS_FIRST, 0 },
                    { "NULLS LAST", 0, SORT_NULLS_FIRST } };
    unsigned *order = ARENA_NEW(binding->arena, unsigned, 1);
    *order = (unsigned)binding->function->variant;
    for (uint32_t arg = 1; arg < binding->arg_count; arg++) {
        const Value *value = binding_constant(binding, arg);
        const char *words =
            value ? arena_strndup(binding->arena, text_data(&value->text), text_length(&value->text)) : "";
        size_t choice = 0;
        while (choice < COUNT_OF(choices) && strcasecmp(choices[choice].words, words) != 0)
            choice++;
        if (choice == COUNT_OF(choices))
            return binding_fail(binding,
                                "an order must be the constant 'ASC', 'DESC', 'NULLS FIRST' or 'NULLS LAST'");
        *order = (*order | choices[choice].set) & ~choices[choice].cleared;
    }
    binding->bound = order;
    binding->absorbed = binding->arg_count - 1;
    return true;
}

typedef enum SetOperation { DISTINCT, COUNT_DISTINCT, INTERSECT, HAS_ANY, HAS_ALL } SetOperation;

/* Sorts the elements of both lists together, so that equal ones form a run which starts with the earliest.
 * Marks as NULL all but the first list's distinct values, or for two lists, all but those that both have.
 * Returns how many distinct values the second list has to itself. */
static uint32_t keep_distinct(SortedList *sorted, uint32_t first_count, bool needs_both)
{
    sort_elements(sorted);
    Vector *elements = &sorted->list.elements;
    const uint32_t *indexes = sorted->indexes;
    uint32_t count = sorted->list.count, unmatched = 0;
    for (uint32_t start = 0, end; start < count && !elements->nulls[indexes[start]]; start = end) {
        for (end = start + 1; end < count && !elements->nulls[indexes[end]] &&
                              !compare_rows(elements, indexes[start], elements, indexes[end]);
             end++)
            elements->nulls[indexes[end]] = 1;
        unmatched += indexes[start] >= first_count;
        elements->nulls[indexes[start]] = needs_both && indexes[end - 1] < first_count;
    }
    return unmatched;
}

static bool run_set(ScalarCall *call)
{
    SetOperation operation = (SetOperation)call->function->variant;
    Type element = type_element(call->args[0].type);
    SortedList sorted = { .list = list_builder_of(call, element) };
    ListBuilder kept = list_builder_of(call, element);
    for (uint32_t i = 0; i < call->count; i++) {
        list_load(&sorted.list, &call_texts(call, 0)[i]);
        uint32_t first_count = sorted.list.count;
        if (call->arg_count > 1)
            list_add_all(&sorted.list, &call_texts(call, 1)[i]);
        uint32_t unmatched = keep_distinct(&sorted, first_count, call->arg_count > 1);
        kept.count = 0;
        for (uint32_t k = 0; k < first_count; k++)
            if (!sorted.list.elements.nulls[k])
                list_add_row(&kept, &sorted.list.elements, k);
        if (operation == COUNT_DISTINCT)
            ((int64_t *)call->result.values)[i] = kept.count;
        else if (operation == HAS_ANY || operation == HAS_ALL)
            ((uint8_t *)call->result.values)[i] = operation == HAS_ANY ? kept.count > 0 : unmatched == 0;
        else if (!list_finish(&kept, i))
            return false;
    }
    return true;
}

static bool bind_two_sets(ScalarBinding *binding)
{
    bool is_list = binding->result.id == TYPE_LIST;
    if (!(is_list ? exprs_unify_listed : exprs_unify_compared)(binding->arena, binding->args, 2,
                                                               binding->span, binding->err))
        return false;
    if (is_list)
        binding->result = binding->args[0]->type;
    return true;
}

#define SEARCH .args = { TYPE_LIST, TYPE_ANY }, .bind = bind_search, .run = run_search
#define SORT .result = TYPE_LIST, .bind = bind_sort, .run = run_sort
#define TWO_SETS .args = { TYPE_LIST, TYPE_LIST }, .bind = bind_two_sets, .run = run_set

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "list_contains", .aliases = "list_has array_contains array_has", SEARCH, .result = TYPE_BOOL,
      .help = { "list, x", "Whether an element equals x.", "list_contains([1, 2], 2)", "true" } },
    { .name = "contains", SEARCH, .result = TYPE_BOOL,
      .help = { "list, x", "Whether an element equals x.", "contains(['a', 'b'], 'c')", "false" } },
    { .name = "list_position", .aliases = "list_indexof array_position array_indexof", SEARCH,
      .result = TYPE_BIGINT, .flags = FN_SEES_NULLS,
      .help = { "list, x", "Where x first occurs, or NULL.", "list_position([7, 8, 8], 8)", "2" } },
    { .name = "list_sort", .aliases = "array_sort", .args = { TYPE_LIST, TYPE_TEXT, TYPE_TEXT }, .optional = 2,
      SORT,
      .help = { "list, order, nulls", "Sorts: 'ASC' or 'DESC', and 'NULLS LAST' or 'NULLS FIRST'.",
                "list_sort([2, NULL, 1])", "[1, 2, NULL]" } },
    { .name = "list_reverse_sort", .aliases = "array_reverse_sort", .args = { TYPE_LIST, TYPE_TEXT },
      .optional = 1, SORT, .variant = SORT_DESCENDING,
      .help = { "list, nulls", "Sorts from the largest down.", "list_reverse_sort([2, 3, 1])", "[3, 2, 1]" } },
    { .name = "sort_array", .args = { TYPE_LIST }, SORT, .variant = SORT_NULLS_FIRST,
      .help = { "list", "Sorts, with NULLs first.", "sort_array([2, NULL, 1])", "[NULL, 1, 2]" } },
    { .name = "list_distinct", .aliases = "array_distinct", .args = { TYPE_LIST }, .result = TYPE_LIST,
      .run = run_set, .variant = DISTINCT,
      .help = { "list", "The first of each value, without NULLs.", "list_distinct([2, 1, NULL, 2])",
                "[2, 1]" } },
    { .name = "list_unique", .aliases = "array_unique", .args = { TYPE_LIST }, .result = TYPE_BIGINT,
      .run = run_set, .variant = COUNT_DISTINCT,
      .help = { "list", "The number of distinct values.", "list_unique([2, 1, NULL, 2])", "2" } },
    { .name = "list_intersect", .aliases = "array_intersect", TWO_SETS, .result = TYPE_LIST,
      .variant = INTERSECT,
      .help = { "a, b", "The distinct values of a that b has too.", "list_intersect([1, 2, 2], [2, 3])",
                "[2]" } },
    { .name = "list_has_any", .aliases = "array_has_any", TWO_SETS, .result = TYPE_BOOL, .variant = HAS_ANY,
      .help = { "a, b", "Whether a has some value of b.", "list_has_any([1, 2], [2, 3])", "true" } },
    { .name = "list_has_all", .aliases = "array_has_all", TWO_SETS, .result = TYPE_BOOL, .variant = HAS_ALL,
      .help = { "a, b", "Whether a has every value of b.", "list_has_all([1, 2], [2, 3])", "false" } },
};
/* clang-format on */

const ScalarFamily list_order_functions = { "lists", rows, COUNT_OF(rows) };
