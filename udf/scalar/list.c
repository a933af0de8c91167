/* udf/scalar/list.c: making lists, taking them apart and joining them. Positions count from 1, or from -1 at
 * the end, and work on the characters of a text too. */
#include "base/list.h"

#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"
#include "udf/scalar/text.h"

static bool run_list_value(ScalarCall *call)
{
    uint32_t count = call->count, width = call->arg_count;
    Vector elements = vector_new(call->arena, type_element(call->result.type), count * width);
    uint32_t places[BATCH_ROWS];
    for (uint32_t arg = 0; arg < width; arg++) {
        for (uint32_t i = 0; i < count; i++)
            places[i] = i * width + arg;
        vector_scatter(call->arena, &elements, count * width, &call->args[arg], places, count);
    }
    uint32_t starts[BATCH_ROWS + 1];
    for (uint32_t i = 0; i <= count; i++)
        starts[i] = i * width;
    return call_store_lists(call, &(FlatLists){ elements, count * width, starts });
}

static bool bind_list_value(ScalarBinding *binding)
{
    if (!exprs_unify_listed(binding->arena, binding->args, binding->arg_count, binding->span, binding->err))
        return false;
    Type element = binding->arg_count ? binding->args[0]->type : TYPE(TYPE_NULL);
    if (element.depth == UINT8_MAX)
        return binding_fail(binding, "lists are nested more than %d deep", UINT8_MAX);
    binding->result = type_list_of(element);
    return true;
}

static bool run_length(ScalarCall *call)
{
    const Text *lists = call_texts(call, 0);
    const uint8_t *nulls = null_flags(&call->args[0]);
    int64_t *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = nulls[i] ? -1 : (int64_t)list_count(&lists[i]);
    return true;
}

static bool bind_dimension(ScalarBinding *binding)
{
    const Value *dimension = binding_constant(binding, 1);
    if (!dimension || dimension->integer != 1)
        return binding_fail(binding, "only the dimension 1 of a list has a length");
    return binding_call(binding, "length", binding->args, 1);
}

/* Counted from 0. */
static int64_t index_of(int64_t position, size_t count)
{
    return position < 0 ? (int64_t)count + position : position - 1;
}

/* The variant is true if the argument is an index already. */
static bool run_extract(ScalarCall *call)
{
    const Text *lists = call_texts(call, 0);
    const int64_t *positions = call_integers(call, 1);
    char *results = call->result.values;
    uint8_t *nulls = ARENA_RAW(call->arena, uint8_t, call->count);
    size_t width = type_width(call->result.type);
    bool of_text = type_storage(call->result.type) == STORAGE_TEXT, is_index = call->function->variant;
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        ListView list = list_view(&lists[i]);
        int64_t index = is_index ? positions[i] : index_of(positions[i], list.count);
        bool exists = index >= 0 && index < list.count;
        Text value = { 0 };
        if (exists && of_text)
            value = list_text_at(list, (uint32_t)index);
        else if (exists)
            memcpy(&value, list.values + (size_t)index * width, sizeof value);
        if (width == 8)
            store_word(results + i * width, value.words[0]);
        else if (width == 16)
            ((Text *)results)[i] = value;
        else
            results[i] = value.bytes[0];
        nulls[i] = !exists || list.nulls[(size_t)index];
    }
    call->result.nulls = memchr(nulls, 1, call->count) ? nulls : NULL;
    return true;
}

static bool bind_extract(ScalarBinding *binding)
{
    const Value *position = binding_constant(binding, 1);
    if (position && position->integer == 0 && !binding->function->variant) {
        binding_fail(binding, "a list has no element 0");
        return error_hint(binding->err,
                          "The first element is [1]. Hive scripts count from 0 under --dialect hive.");
    }
    binding->result = type_element(binding->args[0]->type);
    return true;
}

static bool bind_end(ScalarBinding *binding)
{
    const Expr *args[] = { binding->args[0], expr_integer(binding->arena, binding->function->variant) };
    return binding_call(binding, "list_extract", args, 2);
}

static bool store_joined(ScalarCall *call, uint32_t row, Type element, const ListPart *parts, uint32_t count)
{
    return call_store_list(call, row, list_join(call->arena, element, parts, count));
}

static ListPart whole_list(ListView list)
{
    return (ListPart){ list, 0, list.count };
}

/* Both ends are included, and cut to what exists. */
static bool run_slice(ScalarCall *call)
{
    const Text *values = call_texts(call, 0);
    const int64_t *firsts = call_integers(call, 1), *lasts = call_integers(call, call->arg_count - 1);
    bool of_text = call->result.type.id == TYPE_TEXT;
    Type element = of_text ? call->result.type : type_element(call->result.type);
    for (uint32_t i = 0; i < call->count; i++) {
        size_t count = of_text ? text_characters(&values[i]) : list_count(&values[i]);
        int64_t first = MAX(index_of(firsts[i], count), 0),
                end = MIN(index_of(lasts[i], count) + 1, (int64_t)count);
        if (of_text)
            ((Text *)call->result.values)[i] = text_substring(&values[i], first, end);
        else if (!store_joined(call, i, element,
                               &(ListPart){ list_view(&values[i]), (uint32_t)first, (uint32_t)end },
                               first < end))
            return false;
    }
    return true;
}

static bool run_concat(ScalarCall *call)
{
    ListPart *parts = ARENA_RAW(call->arena, ListPart, call->arg_count);
    Type element = type_element(call->result.type);
    for (uint32_t i = 0; i < call->count; i++) {
        uint32_t count = 0;
        for (uint32_t arg = 0; arg < call->arg_count; arg++)
            if (!vector_is_null(&call->args[arg], i))
                parts[count++] = whole_list(list_view(&call_texts(call, arg)[i]));
        if (!store_joined(call, i, element, parts, count))
            return false;
    }
    return true;
}

static bool bind_concat(ScalarBinding *binding)
{
    if (!exprs_unify_listed(binding->arena, binding->args, binding->arg_count, binding->span, binding->err))
        return false;
    binding->result = binding->args[0]->type;
    return true;
}

/* The variant says which argument is the element. */
static bool bind_extend(ScalarBinding *binding)
{
    const Expr **element = &binding->args[binding->function->variant];
    *element = binding_unary(binding, "list_value", *element);
    return binding_call(binding, "list_concat", binding->args, 2);
}

static bool run_flatten(ScalarCall *call)
{
    const Text *lists = call_texts(call, 0);
    ListPart *parts = NULL;
    uint32_t room = 0;
    Type element = type_element(call->result.type);
    for (uint32_t i = 0; i < call->count; i++) {
        ListView outer = list_view(&lists[i]);
        if (outer.count > room) {
            room = MAX(outer.count, 2 * room);
            parts = ARENA_RAW(call->arena, ListPart, room);
        }
        uint32_t count = 0;
        for (uint32_t k = 0; k < outer.count; k++) /* An empty list or a NULL has no bytes. */
            if (list_element_start(outer, k) < list_element_start(outer, k + 1))
                parts[count++] = whole_list(list_view_of(list_element_start(outer, k)));
        if (!store_joined(call, i, element, parts, count))
            return false;
    }
    return true;
}

static bool bind_flatten(ScalarBinding *binding)
{
    Type type = binding->args[0]->type;
    if (type.depth < 2 && type.leaf == TYPE_NULL && !binding_cast(binding, 0, type_list_of(type)))
        return false;
    binding->result = type_element(binding->args[0]->type);
    return binding->result.id == TYPE_LIST ||
           binding_fail(binding, "flatten takes a list of lists, not %s", type_name(type).text);
}

static bool run_reverse(ScalarCall *call)
{
    FlatLists flat =
        lists_flatten(call->arena, type_element(call->result.type), call_texts(call, 0), call->count);
    uint32_t *mirror = ARENA_RAW(call->arena, uint32_t, flat.total);
    for (uint32_t k = 0; k < flat.total; k++)
        mirror[k] = flat.total - 1 - k;
    Vector reversed = vector_gather(call->arena, &flat.elements, mirror, flat.total);
    for (uint32_t i = 0; i < call->count; i++)
        ((Text *)call->result.values)[i] = list_pack(call->arena, &reversed, flat.total - flat.starts[i + 1],
                                                     flat.starts[i + 1] - flat.starts[i]);
    return true;
}

static void append_text(Buffer *out, const Text *text)
{
    char *end = text_write(buffer_reserve(out, text_length(text) + sizeof *text), text);
    out->size = (size_t)(end - out->data);
}

static void append_joined(Buffer *out, const Text *separator, const Text *text, bool *started)
{
    if (out->size > MAX_RECORD_BYTES) /* The caller refuses it. */
        return;
    if (*started)
        append_text(out, separator);
    append_text(out, text);
    *started = true;
}

static bool write_joined(ScalarCall *call, uint32_t row, Buffer *out)
{
    const Text *separator = &call_texts(call, 0)[row];
    if (vector_is_null(&call->args[0], row)) {
        call_set_null(call, row);
        return true;
    }
    bool started = false;
    for (uint32_t arg = 1; arg < call->arg_count; arg++) {
        const Text *value = &call_texts(call, arg)[row];
        if (vector_is_null(&call->args[arg], row))
            continue;
        if (call->args[arg].type.id == TYPE_TEXT) {
            append_joined(out, separator, value, &started);
            continue;
        }
        ListView list = list_view(value);
        for (uint32_t k = 0; k < list.count; k++) {
            Text element = list_text_at(list, k);
            if (!list.nulls[k])
                append_joined(out, separator, &element, &started);
        }
    }
    return true;
}

static bool bind_joined(ScalarBinding *binding)
{
    for (uint32_t i = 1; i < binding->arg_count; i++)
        if (!binding_cast(binding, i,
                          binding->args[i]->type.id == TYPE_LIST ? type_list_of(TYPE(TYPE_TEXT))
                                                                 : TYPE(TYPE_TEXT)))
            return false;
    return true;
}

static bool bind_array_to_string(ScalarBinding *binding)
{
    const Expr *list = binding->args[0];
    const Expr *args[] = { list, binding_binary(binding, "concat_ws", binding->args[1], list),
                           expr_constant(binding->arena, value_null(TYPE(TYPE_TEXT)), binding->span) };
    return binding_call(binding, "nvl2", args, 3);
}

#define ONE_LIST .args = { TYPE_LIST }
#define EXTRACT                                                                                              \
    .args = { TYPE_LIST, TYPE_BIGINT }, .result = TYPE_ANY, .bind = bind_extract, .run = run_extract
#define CONCAT ONE_LIST, .result = TYPE_LIST, .bind = bind_concat, .run = run_concat

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "list_value", .aliases = "array list_pack array_value", .args = { TYPE_ANY }, .optional = 1,
      .result = TYPE_LIST, .flags = FN_VARIADIC | FN_SEES_NULLS, .bind = bind_list_value, .run = run_list_value,
      .help = { "x", "The list of the arguments; also written [x, ...].", "[1, NULL, 3]", "[1, NULL, 3]" } },
    { .name = "length", .aliases = "array_length cardinality", ONE_LIST, .result = TYPE_BIGINT, .run = run_length,
      .help = { "list", "The number of elements.", "length([7, 8])", "2" } },
    { .name = "length", .args = { TYPE_LIST, TYPE_BIGINT }, .result = TYPE_BIGINT, .bind = bind_dimension,
      .help = { "list, dimension", "The same, as PostgreSQL asks for it.", "array_length([7, 8], 1)", "2" } },
    { .name = "size", ONE_LIST, .result = TYPE_BIGINT, .flags = FN_SEES_NULLS, .run = run_length,
      .help = { "list", "The number of elements, or -1 for NULL.", "size(split('a b c', ' '))", "3" } },
    { .name = "list_extract", .aliases = "list_element array_extract", EXTRACT,
      .help = { "list, position", "An element, or NULL if there is none; also written list[position].",
                "[7, 8, 9][-1]", "9" } },
    { .name = "list_extract", .args = { TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT, .run = run_slice,
      .help = { "text, position", "A character, or '' if there is none.", "'map'[2]", "a" } },
    { .name = "list_at", EXTRACT, .variant = true,
      .help = { "list, index", "An element counted from 0, or NULL if there is none.", "list_at([7, 8], 0)",
                "7" } },
    { .name = "list_first", ONE_LIST, .result = TYPE_ANY, .bind = bind_end, .variant = 1,
      .help = { "list", "The first element.", "list_first([7, 8])", "7" } },
    { .name = "list_last", ONE_LIST, .result = TYPE_ANY, .bind = bind_end, .variant = -1,
      .help = { "list", "The last element.", "list_last([7, 8])", "8" } },
    { .name = "list_slice", .aliases = "array_slice", .args = { TYPE_LIST, TYPE_BIGINT, TYPE_BIGINT },
      .result = TYPE_LIST, .run = run_slice,
      .help = { "list, first, last", "The elements from first to last; also written list[first:last].",
                "[6, 7, 8, 9][2:3]", "[7, 8]" } },
    { .name = "list_slice", .args = { TYPE_TEXT, TYPE_BIGINT, TYPE_BIGINT }, .result = TYPE_TEXT,
      .run = run_slice,
      .help = { "text, first, last", "The characters from first to last.", "'mapper'[1:3]", "map" } },
    { .name = "list_concat", .aliases = "list_cat array_concat array_cat", CONCAT,
      .flags = FN_VARIADIC | FN_SEES_NULLS,
      .help = { "list", "Joins lists, leaving out those that are NULL.", "list_concat([1], NULL, [2])",
                "[1, 2]" } },
    { .name = "list_concat_strict", CONCAT, .flags = FN_VARIADIC,
      .help = { "list", "Joins lists; NULL if any is. Also written with ||.", "[1] || [2]", "[1, 2]" } },
    { .name = "list_append", .aliases = "array_append array_push_back", .args = { TYPE_LIST, TYPE_ANY }, .result = TYPE_LIST,
      .bind = bind_extend, .variant = 1,
      .help = { "list, x", "The list with x at its end.", "list_append([1], 2)", "[1, 2]" } },
    { .name = "list_prepend", .aliases = "array_prepend", .args = { TYPE_ANY, TYPE_LIST }, .result = TYPE_LIST,
      .bind = bind_extend, .variant = 0,
      .help = { "x, list", "The list with x at its start.", "list_prepend(1, [2])", "[1, 2]" } },
    { .name = "flatten", ONE_LIST, .result = TYPE_LIST, .bind = bind_flatten, .run = run_flatten,
      .help = { "lists", "Joins the lists in a list.", "flatten([[1, 2], [3]])", "[1, 2, 3]" } },
    { .name = "list_reverse", .aliases = "array_reverse", ONE_LIST, .result = TYPE_LIST, .run = run_reverse,
      .help = { "list", "The elements from last to first.", "list_reverse([1, 2, 3])", "[3, 2, 1]" } },
    { .name = "concat_ws", .args = { TYPE_TEXT, TYPE_ANY }, .result = TYPE_TEXT,
      .flags = FN_VARIADIC | FN_SEES_NULLS, .bind = bind_joined, .run = run_writer, .write = write_joined,
      .help = { "separator, x", "Joins values, and the elements of lists, as text. Leaves out NULLs.",
                "concat_ws('-', 'a', NULL, 1)", "a-1" } },
    { .name = "array_to_string", .aliases = "array_join", .args = { TYPE_LIST, TYPE_TEXT }, .result = TYPE_TEXT,
      .bind = bind_array_to_string,
      .help = { "list, separator", "Joins the elements as text, leaving out NULLs.",
                "array_to_string([1, NULL, 2], '+')", "1+2" } },
};
/* clang-format on */

const ScalarFamily list_functions = { "lists", rows, COUNT_OF(rows) };
