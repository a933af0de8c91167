/* udf/evaluator.c: runs a graph of expressions over a batch.
 *
 * Equal expressions share one Node, which remembers its value for the current batch. A Frame is the set of
 * rows that a node is asked about: the whole batch, or those of its parent frame that reach some branch of a
 * lazy kind. A value that an enclosing frame has computed is gathered, not computed again.
 *
 * Every lazy kind keeps one flag a row for "not decided yet", and asks evaluate_where() for its next argument
 * on those rows. For `CASE WHEN n > 0 THEN ln(n) ELSE -n END`, ln runs in a frame of the positive rows alone;
 * -n is cheap, so it is tried on all rows, and only if that fails is it run again on its own. */
#include "udf/evaluator.h"

#include "udf/scalar.h"

/* Constants are repeated once, unless there are so many that their vectors would crowd out the data. */
#define KEPT_CONSTANT_BYTES (4 * MIB)

typedef struct Frame {
    const struct Frame *parent;
    const uint32_t *rows; /* Of the parent. */
    uint32_t count;
    uint64_t serial; /* Never used for a second frame. */
} Frame;

typedef struct Remembered {
    uint64_t serial;
    Vector vector;
} Remembered;

typedef struct Node {
    const Expr *expr;
    struct Node **args;
    uint32_t arg_count;
    bool cheap;        /* The whole tree, and it has not failed on rows that did not need it. */
    uint32_t repeated; /* Rows that a constant's vector has. */
    Remembered computed, gathered;
    void *state;
} Node;

struct Evaluator {
    Arena arena;
    ARRAY(Node *) nodes;
    Node **slots; /* The nodes by hash, open-addressed. */
    uint32_t slot_mask;
    Node **roots;
    uint32_t root_count;
    /* The batch at hand. */
    uint64_t serial;
    Frame whole;
    const Batch *input;
    Arena *scratch;
    Error *err;
};

static Node **find_slot(const Evaluator *evaluator, const Expr *expr)
{
    uint32_t slot = expr->hash & evaluator->slot_mask;
    while (evaluator->slots[slot] && !expr_equal(evaluator->slots[slot]->expr, expr))
        slot = (slot + 1) & evaluator->slot_mask;
    return &evaluator->slots[slot];
}

static void resize_slots(Evaluator *evaluator, uint32_t count)
{
    evaluator->slots = ARENA_NEW(&evaluator->arena, Node *, count);
    evaluator->slot_mask = count - 1;
    for (uint32_t i = 0; i < evaluator->nodes.count; i++)
        *find_slot(evaluator, evaluator->nodes.items[i]->expr) = evaluator->nodes.items[i];
}

static Node *compile(Evaluator *evaluator, const Expr *expr)
{
    Node *node = *find_slot(evaluator, expr);
    if (node)
        return node;
    node = ARENA_NEW(&evaluator->arena, Node, 1);
    node->expr = expr;
    node->arg_count = expr->arg_count - expr->absorbed;
    node->args = ARENA_RAW(&evaluator->arena, Node *, node->arg_count);
    node->cheap = expr->kind != EXPR_CALL || (expr->flags & FN_CHEAP);
    for (uint32_t i = 0; i < node->arg_count; i++) {
        node->args[i] = compile(evaluator, expr->args[i]);
        node->cheap &= node->args[i]->cheap;
    }
    if (evaluator->nodes.count > evaluator->slot_mask / 2)
        resize_slots(evaluator, 4 * (evaluator->slot_mask + 1));
    *find_slot(evaluator, expr) = node;
    ARRAY_PUSH(&evaluator->arena, evaluator->nodes, node);
    return node;
}

Evaluator *evaluator_new(const Expr *const *exprs, uint32_t count)
{
    Evaluator *evaluator = MEMORY_NEW(Evaluator, 1);
    resize_slots(evaluator, 32);
    evaluator->roots = ARENA_RAW(&evaluator->arena, Node *, count);
    evaluator->root_count = count;
    for (uint32_t i = 0; i < count; i++)
        evaluator->roots[i] = compile(evaluator, exprs[i]);
    return evaluator;
}

void evaluator_free(Evaluator *evaluator)
{
    if (!evaluator)
        return;
    for (uint32_t i = 0; i < evaluator->nodes.count; i++) {
        Node *node = evaluator->nodes.items[i];
        if (node->state)
            node->expr->function->release(node->state);
    }
    arena_free(&evaluator->arena);
    memory_free(evaluator);
}

static bool evaluate(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result);

static Vector repeat_constant(Evaluator *evaluator, Node *node, uint32_t count)
{
    if (count > node->repeated) {
        if (evaluator->arena.size > KEPT_CONSTANT_BYTES)
            return vector_repeat(evaluator->scratch, &node->expr->value, count);
        node->repeated = node->repeated ? BATCH_ROWS : count;
        node->computed.vector = vector_repeat(&evaluator->arena, &node->expr->value, node->repeated);
    }
    return node->computed.vector;
}

/* try(x): a row for which x fails is NULL. Such rows are found by running each alone. */
static bool evaluate_try(Evaluator *evaluator, Node *arg, const Frame *frame, Vector *result)
{
    if (evaluate(evaluator, arg, frame, result))
        return true;
    *result = vector_new(evaluator->scratch, arg->expr->type, frame->count);
    for (uint32_t row = 0; row < frame->count; row++) {
        Frame alone = { frame, &row, 1, ++evaluator->serial };
        Vector one;
        bool ok = evaluate(evaluator, arg, &alone, &one);
        if (!ok && evaluator->err->kind != ERR_DATA)
            return false;
        Value value = ok ? vector_get(&one, 0) : value_null(result->type);
        vector_set(evaluator->scratch, result, frame->count, row, &value);
    }
    evaluator->err->kind = ERR_NONE;
    return true;
}

static bool evaluate_call(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    if (node->expr->flags & FN_CATCHES)
        return evaluate_try(evaluator, node->args[0], frame, result);
    Vector *args = ARENA_RAW(evaluator->scratch, Vector, node->arg_count);
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const Expr *arg = node->args[i]->expr;
        bool single = (node->expr->flags & FN_SINGLE_CONSTANT) && i + 1 == node->arg_count;
        if (single && arg->kind == EXPR_CONSTANT && !arg->value.is_null)
            args[i] = (Vector){ .type = arg->type, .constant = true, .values = (void *)&arg->value.wide };
        else if (!evaluate(evaluator, node->args[i], frame, &args[i]))
            return false;
    }
    return scalar_apply(node->expr, args, frame->count, evaluator->scratch, &node->state, result,
                        evaluator->err);
}

/* A vector over the whole frame that is right in the rows flagged in `wanted`, and safe to read elsewhere. */
static bool evaluate_where(Evaluator *evaluator, Node *node, const Frame *frame, const uint8_t *wanted,
                           Vector *result)
{
    if (node->cheap) {
        if (evaluate(evaluator, node, frame, result))
            return true;
        node->cheap = false;
        evaluator->err->kind = ERR_NONE;
    }
    uint32_t *rows = ARENA_RAW(evaluator->scratch, uint32_t, frame->count);
    Frame part = { frame, rows, rows_where(wanted, frame->count, rows), ++evaluator->serial };
    bool harmless = !node->expr->can_fail && !node->expr->is_volatile;
    if (part.count == frame->count || (harmless && part.count > frame->count / 4 * 3))
        return evaluate(evaluator, node, frame, result);

    Type type = node->expr->type;
    *result =
        (Vector){ .type = type, .values = arena_zalloc(evaluator->scratch, frame->count * type_width(type)) };
    if (!part.count)
        return true;
    Vector dense;
    if (!evaluate(evaluator, node, &part, &dense))
        return false;
    vector_scatter(evaluator->scratch, result, frame->count, &dense, rows, part.count);
    return true;
}

static uint8_t *new_flags(Evaluator *evaluator, uint32_t count, uint8_t value)
{
    return memset(ARENA_RAW(evaluator->scratch, uint8_t, count), value, count);
}

static bool any_flag(const uint8_t *flags, uint32_t count)
{
    return memchr(flags, 1, count) != NULL;
}

/* A row is open until an argument is false (for AND) or true (for OR). It then ends NULL if any
 * argument was. */
static bool evaluate_connective(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    uint32_t count = frame->count;
    uint8_t decisive = node->expr->kind == EXPR_OR;
    uint8_t *open = new_flags(evaluator, count, 1), *unknown = NULL;
    for (uint32_t arg = 0; arg < node->arg_count && any_flag(open, count); arg++) {
        Vector test;
        if (!evaluate_where(evaluator, node->args[arg], frame, open, &test))
            return false;
        const uint8_t *values = test.values, *nulls = null_flags(&test);
        for (uint32_t i = 0; i < count; i++)
            open[i] &= (values[i] ^ decisive) | nulls[i];
        if (test.nulls && !unknown)
            unknown = new_flags(evaluator, count, 0);
        for (uint32_t i = 0; test.nulls && i < count; i++)
            unknown[i] |= nulls[i];
    }
    for (uint32_t i = 0; unknown && i < count; i++)
        unknown[i] &= open[i];
    for (uint32_t i = 0; i < count; i++)
        open[i] ^= decisive;
    *result = (Vector){ .type = node->expr->type, .values = open, .nulls = unknown };
    return true;
}

static ALWAYS_INLINE void copy_values(char *target, const char *source, size_t source_step, size_t width,
                                      const uint32_t *rows, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy(target + rows[i] * width, source + rows[i] * source_step, width);
}

/* The value of a CASE or COALESCE while its branches fill it in. It borrows all the values of the first
 * branch that has some, so `CASE WHEN test THEN n END` copies nothing. */
typedef struct Blend {
    Vector result;
    bool owns_values;
    uint32_t count;
    uint8_t *open, *taken;
    uint32_t *rows;
} Blend;

static Blend blend_new(Evaluator *evaluator, Type type, uint32_t count)
{
    return (Blend){ .result = { .type = type },
                    .count = count,
                    .open = new_flags(evaluator, count, 1),
                    .taken = new_flags(evaluator, count, 0),
                    .rows = ARENA_RAW(evaluator->scratch, uint32_t, count) };
}

static void blend_values(Evaluator *evaluator, Blend *blend, const Vector *source, const uint8_t *flags)
{
    if (!blend->result.values) {
        blend->result.values = source->values;
        return;
    }
    size_t width = type_width(source->type), step = source->constant ? 0 : width;
    if (!blend->owns_values)
        blend->result.values = arena_copy(evaluator->scratch, blend->result.values, blend->count * width);
    blend->owns_values = true;
    uint32_t taken = rows_where(flags, blend->count, blend->rows);
    if (width == 16)
        copy_values(blend->result.values, source->values, step, 16, blend->rows, taken);
    else if (width == 8)
        copy_values(blend->result.values, source->values, step, 8, blend->rows, taken);
    else
        copy_values(blend->result.values, source->values, step, 1, blend->rows, taken);
}

static void blend_nulls(Evaluator *evaluator, Blend *blend, const uint8_t *source_nulls, const uint8_t *flags)
{
    uint8_t *nulls = vector_make_nulls(evaluator->scratch, &blend->result, blend->count);
    for (uint32_t i = 0, count = blend->count; i < count; i++)
        nulls[i] |= flags[i] & source_nulls[i];
}

static bool blend_branch(Evaluator *evaluator, Blend *blend, Node *branch, const Frame *frame,
                         const uint8_t *flags)
{
    if (!any_flag(flags, blend->count))
        return true;
    const Expr *expr = branch->expr;
    bool is_constant = expr->kind == EXPR_CONSTANT;
    /* Text left under a NULL would be stored and shuffled with the rest. */
    if (is_constant && expr->value.is_null && type_storage(expr->type) != STORAGE_TEXT) {
        blend_nulls(evaluator, blend, flags, flags);
        return true;
    }
    Vector source = { .type = expr->type, .constant = true, .values = (void *)&expr->value.wide };
    bool needs_one_value = is_constant && !expr->value.is_null && blend->result.values;
    if (!needs_one_value && !evaluate_where(evaluator, branch, frame, flags, &source))
        return false;
    blend_values(evaluator, blend, &source, flags);
    if (source.nulls)
        blend_nulls(evaluator, blend, source.nulls, flags);
    return true;
}

static bool blend_finish(Evaluator *evaluator, Blend *blend, Node *last, const Frame *frame, Vector *result)
{
    if (!blend_branch(evaluator, blend, last, frame, blend->open))
        return false;
    *result = blend->result;
    if (!result->values)
        result->values = arena_zalloc(evaluator->scratch, blend->count * type_width(result->type));
    return true;
}

static bool evaluate_case(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    uint32_t count = frame->count, last = node->arg_count - 1;
    Blend blend = blend_new(evaluator, node->expr->type, count);
    uint8_t *restrict open = blend.open, *restrict taken = blend.taken;
    for (uint32_t arg = 0; arg < last && any_flag(open, count); arg += 2) {
        Vector test;
        if (!evaluate_where(evaluator, node->args[arg], frame, open, &test))
            return false;
        const uint8_t *values = test.values, *nulls = null_flags(&test);
        for (uint32_t i = 0; i < count; i++) {
            taken[i] = open[i] & values[i] & ~nulls[i];
            open[i] ^= taken[i];
        }
        if (!blend_branch(evaluator, &blend, node->args[arg + 1], frame, taken))
            return false;
    }
    return blend_finish(evaluator, &blend, node->args[last], frame, result);
}

static bool evaluate_coalesce(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    uint32_t count = frame->count, last = node->arg_count - 1;
    Blend blend = blend_new(evaluator, node->expr->type, count);
    uint8_t *restrict open = blend.open, *restrict taken = blend.taken;
    for (uint32_t arg = 0; arg < last && any_flag(open, count); arg++) {
        Vector source;
        if (!evaluate_where(evaluator, node->args[arg], frame, open, &source))
            return false;
        if (arg == 0 && !source.nulls) {
            *result = source;
            return true;
        }
        const uint8_t *nulls = null_flags(&source);
        for (uint32_t i = 0; i < count; i++) {
            taken[i] = open[i] & ~nulls[i];
            open[i] ^= taken[i];
        }
        blend_values(evaluator, &blend, &source, taken);
    }
    return blend_finish(evaluator, &blend, node->args[last], frame, result);
}

static bool compute(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    switch (node->expr->kind) {
    case EXPR_COLUMN:
        *result = evaluator->input->columns[node->expr->column];
        return true;
    case EXPR_CALL:
        return evaluate_call(evaluator, node, frame, result);
    case EXPR_CASE:
        return evaluate_case(evaluator, node, frame, result);
    case EXPR_COALESCE:
        return evaluate_coalesce(evaluator, node, frame, result);
    default:
        return evaluate_connective(evaluator, node, frame, result);
    }
}

/* The node's value in `frame`, if that frame or one around it has computed it. */
static bool recall(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    const Remembered *known = node->computed.serial == frame->serial ? &node->computed : &node->gathered;
    if (known->serial == frame->serial) {
        *result = known->vector;
        return true;
    }
    if (!frame->parent || !recall(evaluator, node, frame->parent, result))
        return false;
    if (!result->constant)
        *result = vector_gather(evaluator->scratch, result, frame->rows, frame->count);
    node->gathered = (Remembered){ frame->serial, *result };
    return true;
}

static bool evaluate(Evaluator *evaluator, Node *node, const Frame *frame, Vector *result)
{
    if (node->expr->kind == EXPR_CONSTANT) {
        *result = repeat_constant(evaluator, node, frame->count);
        return true;
    }
    if (recall(evaluator, node, frame, result))
        return true;
    /* Columns exist for the whole batch, and random() must be one draw a row whichever branches ask. */
    const Frame *home = node->arg_count ? frame : &evaluator->whole;
    if (!compute(evaluator, node, home, result))
        return false;
    node->computed = (Remembered){ home->serial, *result };
    return recall(evaluator, node, frame, result);
}

static void begin_batch(Evaluator *evaluator, const Batch *input, Arena *scratch, Error *err)
{
    assert(input->count <= BATCH_ROWS);
    evaluator->whole = (Frame){ .count = input->count, .serial = ++evaluator->serial };
    evaluator->input = input;
    evaluator->scratch = scratch;
    evaluator->err = err;
}

bool evaluator_run(Evaluator *evaluator, const Batch *input, Arena *scratch, Vector *results, Error *err)
{
    begin_batch(evaluator, input, scratch, err);
    for (uint32_t i = 0; i < evaluator->root_count; i++)
        if (!evaluate(evaluator, evaluator->roots[i], &evaluator->whole, &results[i]))
            return false;
    return true;
}

bool evaluator_select(Evaluator *evaluator, const Batch *input, Arena *scratch, uint32_t *rows,
                      uint32_t *count, Error *err)
{
    begin_batch(evaluator, input, scratch, err);
    Node *root = evaluator->roots[0];
    bool is_conjunction = root->expr->kind == EXPR_AND;
    Node **tests = is_conjunction ? root->args : &root;
    uint32_t test_count = is_conjunction ? root->arg_count : 1, total = input->count;

    /* Unlike in an AND's value, a NULL settles a row here. */
    uint8_t *kept = new_flags(evaluator, total, 1);
    for (uint32_t t = 0; t < test_count && any_flag(kept, total); t++) {
        Vector test;
        if (!evaluate_where(evaluator, tests[t], &evaluator->whole, kept, &test))
            return false;
        const uint8_t *values = test.values, *nulls = null_flags(&test);
        for (uint32_t i = 0; i < total; i++)
            kept[i] &= values[i] & ~nulls[i];
    }
    *count = rows_where(kept, total, rows);
    return true;
}
