/* udf/scalar/list_builder.h: collects the elements of one list after another, in memory that it reuses. */
#pragma once

#include "base/list.h"
#include "udf/scalar.h"

typedef struct ListBuilder {
    ScalarCall *call;
    Vector elements; /* Always has a NULL array. Its text is borrowed. */
    uint32_t count, capacity;
} ListBuilder;

ListBuilder list_builder(ScalarCall *call); /* For the elements of the call's result. */
ListBuilder list_builder_of(ScalarCall *call, Type element);
void list_reserve(ListBuilder *builder, uint32_t extra); /* Makes room for so many more elements. */
void list_add_row(ListBuilder *builder, const Vector *vector, uint32_t row);
void list_add_text(ListBuilder *builder, Text text, bool is_null);
void list_add_all(ListBuilder *builder, const Text *list);
/* Forgets what was collected, and holds the elements of `list` instead. */
void list_load(ListBuilder *builder, const Text *list);
/* Stores the list in a row of the call's result, and starts an empty one. Fails if it is too long. */
MUST_CHECK bool list_finish(ListBuilder *builder, uint32_t row);

/* The same for a list that was packed elsewhere. */
MUST_CHECK static inline bool call_store_list(ScalarCall *call, uint32_t row, Text list)
{
    ((Text *)call->result.values)[row] = list;
    return text_length(&list) <= MAX_RECORD_BYTES || call_check_length(call, text_length(&list));
}

/* And for every row. */
MUST_CHECK static inline bool call_store_lists(ScalarCall *call, const FlatLists *flat)
{
    Text *lists = call->result.values;
    lists_pack(call->arena, flat, call->count, lists);
    uint32_t longest = 0;
    for (size_t i = 0, count = call->count; i < count; i++)
        longest = MAX(longest, text_length(&lists[i]));
    return call_check_length(call, longest);
}
