/* planner/bind/ctes.c: WITH. A table is bound when it is first read, and is then shared by all its readers.
 * One that reads an outer column, or the working rows of a recursive query around it, is bound anew
 * for each. */
#include "planner/bind/binder.h"

typedef enum CteState { CTE_UNBOUND, CTE_IN_SEED, CTE_IN_STEP, CTE_SHARED } CteState;

struct Cte {
    Cte *next; /* The one defined before it. */
    const AstCte *ast;
    bool is_recursive;
    Context home; /* Where it is defined. */
    CteState state;
    Shared *shared;
    Rows body;
    uint32_t working_reads;
};

bool declare_ctes(Context *context, const AstWith *with)
{
    const Cte *enclosing = context->ctes;
    for (uint32_t i = 0; i < with->tables.count; i++) {
        const AstCte *ast = &with->tables.items[i];
        for (const Cte *other = context->ctes; other != enclosing; other = other->next) {
            if (names_equal(other->ast->alias.name.text, ast->alias.name.text))
                return bind_error(context, ast->alias.name.span, "WITH defines \"%s\" twice",
                                  ast->alias.name.text);
        }
        Cte *cte = ARENA_NEW(context->binder->arena, Cte, 1);
        *cte = (Cte){ .next = context->ctes, .ast = ast, .is_recursive = with->recursive, .home = *context };
        context->ctes = cte;
        if (with->recursive)
            cte->home.ctes = cte;
    }
    return true;
}

Cte *find_cte(const Context *context, const char *name, NearestName *nearest)
{
    for (Cte *cte = context->ctes; cte; cte = cte->next) {
        if (names_equal(cte->ast->alias.name.text, name))
            return cte;
        if (nearest)
            nearest_name_offer(nearest, cte->ast->alias.name.text);
    }
    return NULL;
}

static Rows new_reader(const Context *context, const Cte *cte, RelationKind kind, Span span)
{
    Rows rows = { .relation = new_relation(context, kind, NULL, span) };
    rows.relation->shared = cte->shared;
    rows.relation->name = cte->shared->name;
    for (uint32_t i = 0; i < cte->body.columns.count; i++) {
        const ScopeColumn *column = &cte->body.columns.items[i];
        ColumnId id = new_column_for(context, column->name, column_at(context, column->id, span));
        if (kind == REL_WORKING || cte->shared->step.relation)
            context->binder->facts.items[id].definition = NULL; /* That of the seed is not all. */
        PUSH(context, rows.relation->defines, id);
        rows_add(context, &rows, column->name, id);
    }
    return rows;
}

static bool name_body(const Context *context, Cte *cte)
{
    if (!rows_rename(context, &cte->body, &cte->ast->alias.columns))
        return false;
    rows_make_unique(context, &cte->body);
    return true;
}

/* The seed fixes the types, but a bare NULL takes the step's, and a DECIMAL may use all its digits. Returns
 * whether the seed changed. */
static bool widen_seed(const Context *context, Rows *seed, const Rows *step)
{
    ExprList exprs = rows_exprs(context, seed), stepped = rows_exprs(context, step);
    bool changed = false;
    for (uint32_t i = 0; i < exprs.count; i++) {
        Type type = exprs.items[i]->type, other = stepped.items[i]->type;
        if (type_equal(type, other))
            continue;
        if (type.id == TYPE_NULL || (type.id == TYPE_LIST && type.leaf == TYPE_NULL && other.id == TYPE_LIST))
            type = other;
        else if (type.id == TYPE_DECIMAL)
            type.precision = DECIMAL_MAX_DIGITS;
        const Expr *widened = make_cast(context, exprs.items[i], type, exprs.items[i]->span);
        changed = changed || (widened && widened != exprs.items[i]);
        exprs.items[i] = widened ? widened : exprs.items[i];
    }
    rows_replace(context, seed, exprs);
    return changed;
}

static bool bind_step(const Context *context, Cte *cte, const AstQuery *ast, Rows *step)
{
    do {
        cte->working_reads = 0;
        if (!bind_query(context, ast, NULL, step))
            return false;
        context->binder->working_reads -= cte->working_reads;
        if (step->columns.count != cte->body.columns.count)
            return bind_error(context, ast->span,
                              "this query has %u columns, but the one before UNION has %u",
                              step->columns.count, cte->body.columns.count);
    } while (cte->working_reads && widen_seed(context, &cte->body, step));
    return true;
}

/* A step's value in the seed's type. A number that would be rounded is an error. */
static const Expr *fit_seed(const Context *context, const Expr *value, const ScopeColumn *column, Span span)
{
    Type type = context->binder->columns->types.items[column->id];
    const Expr *cast = make_cast(context, value, type, span);
    bool may_round = value->type.id == TYPE_DOUBLE || value->type.scale > type.scale;
    if (!cast || !may_round || !type_is_number(type) || type.id == TYPE_DOUBLE)
        return cast;
    const char *message =
        arena_printf(context->binder->arena,
                     "column \"%s\" of the recursive query is %s, which would round a later "
                     "round's value: cast its first value to DOUBLE, or use round()",
                     column->name, type_name(type).text);
    const Expr *choice[] = { make_binary(context, "<>", cast, value, span),
                             make_unary(context, "error", text_constant(context, message), span), cast };
    return make_lazy(context, EXPR_CASE, (ExprList){ choice, 3, 3 }, span);
}

/* seed UNION [ALL] step. If the step turns out not to read the table, it is an ordinary union. */
static bool bind_recursion(const Context *around, Cte *cte)
{
    const AstQuery *query = cte->ast->query;
    Context context = *around;
    AstQuery seed = {
        .kind = AST_UNION, .span = query->span, .branches = query->branches, .all = query->all
    };
    const AstQuery *last = seed.branches.items[--seed.branches.count];
    Rows step;
    if (!declare_ctes(&context, &query->with) ||
        !bind_query(&context, seed.branches.count > 1 ? &seed : seed.branches.items[0], NULL, &cte->body) ||
        !name_body(&context, cte))
        return false;
    cte->state = CTE_IN_STEP;
    if (!bind_step(&context, cte, last, &step))
        return false;
    if (!cte->working_reads)
        return combine_rows(&context, query, (Rows[]){ cte->body, step }, 2, &cte->body) &&
               bind_tail(&context, &query->tail, NULL, &cte->body);
    if (!ast_tail_is_empty(&query->tail))
        return bind_error(&context, last->span, "ORDER BY and LIMIT are not supported in a recursive query");
    ExprList exprs = rows_exprs(&context, &step);
    for (uint32_t i = 0; i < exprs.count; i++) {
        if (!(exprs.items[i] = fit_seed(&context, exprs.items[i], &cte->body.columns.items[i], last->span)))
            return false;
    }
    rows_replace(&context, &step, exprs);
    cte->shared->step = rows_branch(&context, &step);
    cte->shared->distinct = !query->all;
    return true;
}

static bool bind_cte(const Context *reader, Cte *cte, Span span, Rows *rows)
{
    Binder *binder = reader->binder;
    const AstQuery *query = cte->ast->query;
    Outer boundary = { .next = cte->home.outer };
    Context context = context_within(&cte->home, &boundary);
    uint32_t working_reads = binder->working_reads;
    cte->shared = ARENA_NEW(binder->arena, Shared, 1);
    cte->shared->name = cte->ast->alias.name.text;
    cte->state = CTE_IN_SEED;
    if (!(cte->is_recursive && query->kind == AST_UNION && !query->by_name
              ? bind_recursion(&context, cte)
              : bind_query(&context, query, NULL, &cte->body) && name_body(&context, cte)))
        return false;
    if (boundary.crossed || binder->working_reads > working_reads) {
        if (cte->shared->step.relation)
            return bind_error(reader, cte->ast->alias.name.span,
                              "a recursive query that reads an enclosing query is not supported");
        cte->state = CTE_UNBOUND;
        *rows = cte->body;
        return true;
    }
    cte->state = CTE_SHARED;
    cte->shared->body = rows_branch(reader, &cte->body);
    *rows = new_reader(reader, cte, REL_SHARED, span);
    return true;
}

bool read_cte(const Context *context, Cte *cte, Span span, Rows *rows)
{
    switch (cte->state) {
    case CTE_UNBOUND:
        return bind_cte(context, cte, span, rows);
    case CTE_IN_SEED:
        return bind_error(context, span, "a recursive query can read \"%s\" only after its last UNION",
                          cte->shared->name);
    case CTE_IN_STEP:
        cte->working_reads++;
        context->binder->working_reads++;
        *rows = new_reader(context, cte, REL_WORKING, span);
        return true;
    default:
        *rows = new_reader(context, cte, REL_SHARED, span);
        return true;
    }
}
