/* udf/series.c: range and generate_series as table functions, over integers or times. */
#include "base/calendar.h"
#include "base/cancel.h"
#include "udf/table_function.h"

typedef struct SeriesRun {
    const TableCall *call;
    TableEmit emit;
    void *receiver;
    Error *err;
    uint32_t count;
    uint32_t origins[BATCH_ROWS];
    int64_t values[BATCH_ROWS + MEMORY_SLACK / sizeof(int64_t)];
} SeriesRun;

static bool emit_values(SeriesRun *run)
{
    Batch rows = { run->count, 1, &(Vector){ .type = run->call->columns.types[0], .values = run->values } };
    run->count = 0;
    return cancel_check(run->err) &&
           (rows.count == 0 || run->emit(run->receiver, &rows, run->origins, run->err));
}

static bool advance_time(int64_t *timestamp, Interval step)
{
    int64_t date = timestamp_date(*timestamp), time = *timestamp - date * MICROS_PER_DAY;
    CivilDate civil = civil_from_date(date);
    int64_t months = (int64_t)civil.year * 12 + civil.month - 1 + step.months;
    int64_t year = (months - (months < 0 ? 11 : 0)) / 12;
    if (year > DATE_LIMIT / 365 || year < -DATE_LIMIT / 365)
        return false;
    civil.year = (int32_t)year;
    civil.month = (int32_t)(months - year * 12) + 1;
    civil.day = MIN(civil.day, days_in_month(civil.year, civil.month));
    Int128 moved = (Int128)(date_from_civil(civil) + step.days) * MICROS_PER_DAY + time + step.micros;
    *timestamp = (int64_t)moved;
    return *timestamp == moved;
}

/* A step is an interval; that of an integer series has only `micros`. Returns false on overflow. */
static bool advance(int64_t *value, Interval step)
{
    if (step.months || step.days)
        return advance_time(value, step);
    return !__builtin_add_overflow(*value, step.micros, value);
}

static bool run_one(SeriesRun *run, uint32_t origin, int64_t value, int64_t stop, Interval step)
{
    bool rises = step.months > 0 || step.days > 0 || step.micros > 0;
    bool falls = step.months < 0 || step.days < 0 || step.micros < 0;
    if (rises == falls)
        return error_set(run->err, ERR_DATA, run->call->span, "the step of %s %s", run->call->name,
                         rises ? "goes both forwards and backwards" : "is zero");
    bool reaches_stop = run->call->function == &generate_series_function;
    while (value == stop ? reaches_stop : (value < stop) == rises) {
        run->origins[run->count] = origin;
        run->values[run->count++] = value;
        if (run->count == BATCH_ROWS && !emit_values(run))
            return false;
        if (!advance(&value, step))
            break;
    }
    return true;
}

static bool run_series(const TableCall *call, const Batch *args, TableEmit emit, void *receiver, Error *err)
{
    Arena arena = { 0 };
    SeriesRun run = { .call = call, .emit = emit, .receiver = receiver, .err = err };
    const uint32_t *origins;
    Batch given = table_rows_without_nulls(&arena, args, &origins);
    const int64_t *starts = given.columns[0].values, *stops = given.columns[1].values;
    bool ok = true;
    for (uint32_t i = 0; ok && i < given.count; i++) {
        Value step = vector_get(&given.columns[2], i);
        ok = run_one(&run, origins[i], starts[i], stops[i],
                     step.type.id == TYPE_INTERVAL ? step.interval : (Interval){ .micros = step.integer });
    }
    arena_free(&arena);
    return ok && emit_values(&run);
}

static bool is_time(Type type)
{
    return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_INTERVAL;
}

/* Always leaves (start, stop, step). */
static bool bind_series(Arena *arena, TableCall *call, ExprList *args, Error *err)
{
    bool of_times = false;
    for (uint32_t arg = 0; arg < args->count; arg++)
        of_times |= is_time(args->items[arg]->type);
    if (of_times && args->count < 3) {
        error_set(err, ERR_BIND, call->span, "%s over times needs a start, a stop and a step", call->name);
        return error_hint(err, "A step is an interval, such as INTERVAL 1 DAY.");
    }
    if (args->count == 1) {
        ARRAY_PUSH(arena, *args, args->items[0]);
        args->items[0] = expr_integer(arena, 0);
    }
    if (args->count == 2)
        ARRAY_PUSH(arena, *args, expr_integer(arena, 1));
    Type type = TYPE(of_times ? TYPE_TIMESTAMP : TYPE_BIGINT);
    call->columns = (Schema){ 1, arena_copy(arena, &type, sizeof type), &call->name };
    return argument_cast(arena, args, 0, type, err) && argument_cast(arena, args, 1, type, err) &&
           argument_cast(arena, args, 2, of_times ? TYPE(TYPE_INTERVAL) : type, err);
}

const TableFunction range_function = {
    { .name = "range",
      .parameters = "[start,] stop [, step]",
      .min_args = 1,
      .max_args = 3,
      .summary = "A row for each integer or time from the start up to the stop, which is left out.",
      .example = "list(n) FROM range(1, 7, 2) t(n)",
      .example_result = "[1, 3, 5]" },
    .bind = bind_series,
    .run = run_series,
};

const TableFunction generate_series_function = {
    { .name = "generate_series",
      .parameters = "[start,] stop [, step]",
      .min_args = 1,
      .max_args = 3,
      .summary = "A row for each integer or time from the start up to and including the stop.",
      .example = "list(n) FROM generate_series(1, 7, 2) t(n)",
      .example_result = "[1, 3, 5, 7]" },
    .bind = bind_series,
    .run = run_series,
};
