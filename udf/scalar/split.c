/* udf/scalar/split.c: cutting text at a literal separator. */
#include "base/list.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"
#include "udf/scalar/pieces.h"
#include "udf/table_function.h"

static bool run_split(ScalarCall *call)
{
    ListBuilder pieces = list_builder(call);
    for (uint32_t i = 0; i < call->count; i++) {
        for (Bytes rest = bytes_of(&call_texts(call, 0)[i]); rest.data;) {
            list_reserve(&pieces, PIECES_LEAST_ROOM);
            pieces.count +=
                cut_pieces(&rest, bytes_of(&call_texts(call, 1)[i]),
                           (Text *)pieces.elements.values + pieces.count, pieces.capacity - pieces.count);
        }
        Vector texts = { .type = TYPE(TYPE_TEXT), .values = pieces.elements.values };
        if (!call_store_list(call, i, list_pack(call->arena, &texts, 0, pieces.count)))
            return false;
        pieces.count = 0;
    }
    return true;
}

static bool run_split_to_rows(const TableCall *call, const Batch *args, TableEmit emit, void *receiver,
                              Error *err)
{
    enum { STRIDE = 16 }; /* Origins are written in whole vectors. */
    _Alignas(64) Text pieces[BATCH_ROWS + MEMORY_SLACK / sizeof(Text)];
    uint32_t origins[BATCH_ROWS + STRIDE];
    Batch rows = { 0, 1, &(Vector){ .type = call->columns.types[0], .values = pieces } };
    const Text *texts = args->columns[0].values, *separators = args->columns[1].values;
    for (uint32_t i = 0; i < args->count; i++) {
        if (vector_is_null(&args->columns[0], i) || vector_is_null(&args->columns[1], i))
            continue;
        for (Bytes rest = bytes_of(&texts[i]); rest.data;) {
            uint32_t first = rows.count;
            rows.count += cut_pieces(&rest, bytes_of(&separators[i]), pieces + first, BATCH_ROWS - first);
            for (size_t at = first; at < rows.count; at += STRIDE)
                for (size_t k = 0; k < STRIDE; k++)
                    origins[at + k] = i;
            if (BATCH_ROWS - rows.count >= PIECES_LEAST_ROOM)
                continue;
            if (!emit(receiver, &rows, origins, err))
                return false;
            rows.count = 0;
        }
    }
    return rows.count == 0 || emit(receiver, &rows, origins, err);
}

static bool bind_split_to_rows(Arena *arena, TableCall *call, ExprList *args, Error *err)
{
    static const Type text = { .id = TYPE_TEXT };
    call->columns = (Schema){ 1, &text, &call->name };
    return argument_cast(arena, args, 0, text, err) && argument_cast(arena, args, 1, text, err);
}

const TableFunction string_to_table_function = {
    { .name = "string_to_table",
      .parameters = "text, separator",
      .min_args = 2,
      .max_args = 2,
      .summary = "A row for each piece between separators.",
      .example = "max(piece) FROM string_to_table('a-c-b', '-') t(piece)",
      .example_result = "c" },
    .bind = bind_split_to_rows,
    .run = run_split_to_rows,
};

static int64_t count_pieces(Bytes text, Bytes separator)
{
    int64_t count = 1;
    for (Bytes piece; next_piece(&text, separator, &piece);)
        count++;
    return count;
}

/* The piece with this number, counted from 1 or from -1. False if there is none. */
static bool find_piece(Bytes text, Bytes separator, int64_t number, Bytes *piece)
{
    if (number < 0)
        number += count_pieces(text, separator) + 1;
    while (number > 0 && next_piece(&text, separator, piece) && number > 1)
        number--;
    return number == 1;
}

static bool run_split_part(ScalarCall *call)
{
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes piece;
        bool found = find_piece(bytes_of(&call_texts(call, 0)[i]), bytes_of(&call_texts(call, 1)[i]),
                                call_integers(call, 2)[i], &piece);
        results[i] = found ? text_of(piece) : (Text){ 0 };
    }
    return true;
}

static bool run_substring_index(ScalarCall *call)
{
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes text = bytes_of(&call_texts(call, 0)[i]), separator = bytes_of(&call_texts(call, 1)[i]), piece;
        int64_t count = call_integers(call, 2)[i];
        if (!count || !separator.size)
            text.size = 0;
        else if (find_piece(text, separator, count, &piece))
            text = count > 0 ? (Bytes){ text.data, (size_t)(piece.data - text.data) + piece.size }
                             : bytes_from(text, (size_t)(piece.data - text.data));
        results[i] = text_of(text);
    }
    return true;
}

#define NUMBERED .args = { TYPE_TEXT, TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "split", .aliases = "string_split str_split string_to_array", .args = { TYPE_TEXT, TYPE_TEXT },
      .result = TYPE_TEXT_LIST, .run = run_split, .data = &string_to_table_function, .flags = FN_HAS_ROWS,
      .help = { "text, separator", "The list of the pieces between separators.", "split('a-b-c', '-')",
                "[a, b, c]" } },
    { .name = "split_part", NUMBERED, .run = run_split_part,
      .help = { "text, separator, n", "The nth piece, or '' if there is none. A negative n counts from the end.",
                "split_part('a-b-c', '-', 2)", "b" } },
    { .name = "substring_index", NUMBERED, .run = run_substring_index,
      .help = { "text, separator, n", "The first n pieces, or the last -n, with their separators.",
                "substring_index('www.example.org', '.', -2)", "example.org" } },
};
/* clang-format on */

const ScalarFamily split_functions = { "text", rows, COUNT_OF(rows) };
