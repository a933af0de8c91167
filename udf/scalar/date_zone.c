/* udf/scalar/date_zone.c: timestamps between UTC and a named zone.
 *
 * The C library knows the zones, but only as the process's one setting and behind a lock. So binding asks it
 * for every change of offset, and threads search that table. The calendar, and with it the rules for summer
 * time, repeat every 400 years. */
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

#define ZONE_FOLDER "/usr/share/zoneinfo"
#define DAY_SECONDS INT64_C(86400)
#define CYCLE_SECONDS (146097 * DAY_SECONDS)
#define FIRST_SECOND (-47482 * DAY_SECONDS) /* 1840, before any zone's first change. */
#define RULES_SECOND (47482 * DAY_SECONDS)  /* 2100, after any that a yearly rule does not give. */

typedef struct Period {
    int64_t start, offset; /* In seconds. */
} Period;

typedef ARRAY(Period) Zone;

static int64_t offset_at(int64_t second)
{
    struct tm local = { 0 };
    localtime_r(&(time_t){ second }, &local);
    return local.tm_gmtoff;
}

/* Steps are shorter than any period, and a change is then found by halving. */
static void list_periods(Arena *arena, Zone *zone)
{
    Period period = { INT64_MIN / 2, offset_at(FIRST_SECOND) };
    ARRAY_PUSH(arena, *zone, period);
    for (int64_t low = FIRST_SECOND, high; low < RULES_SECOND + CYCLE_SECONDS; low = high) {
        high = low + (low < RULES_SECOND ? 3 : 60) * DAY_SECONDS;
        if (offset_at(high) == period.offset)
            continue;
        while (high - low > 1) {
            int64_t middle = low + (high - low) / 2;
            *(offset_at(middle) == period.offset ? &low : &high) = middle;
        }
        period = (Period){ high, offset_at(high) };
        ARRAY_PUSH(arena, *zone, period);
    }
}

/* The library would take an unknown name for UTC. */
static bool is_zone(const char *name, const char *path)
{
    struct stat status;
    return !strchr(name, '.') && name[0] >= 'A' && name[0] <= 'Z' && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

static bool bind_zone(ScalarBinding *binding)
{
    const Value *given = binding_constant(binding, 1);
    if (!given)
        return binding_fail(binding, "the zone of %s must be a constant text", binding->function->name);
    const char *name = arena_strndup(binding->arena, text_data(&given->text), text_length(&given->text));
    const char *path = arena_printf(binding->arena, ZONE_FOLDER "/%s", name);
    if (!is_zone(name, path)) {
        binding_fail(binding, "there is no time zone %s", value_quoted(binding->arena, given));
        return error_hint(binding->err, "Zones are named as under " ZONE_FOLDER ", such as 'Asia/Seoul'.");
    }
    const char *setting = getenv("TZ"), *before = setting ? arena_strdup(binding->arena, setting) : NULL;
    setenv("TZ", path, 1);
    tzset();
    Zone *zone = ARENA_NEW(binding->arena, Zone, 1);
    list_periods(binding->arena, zone);
    before ? setenv("TZ", before, 1) : unsetenv("TZ"); /* A TRANSFORM program inherits it. */
    binding->bound = zone;
    binding->absorbed = 1;
    return true;
}

static int64_t find_offset(const Zone *zone, int64_t second, bool is_local)
{
    if (second > RULES_SECOND + CYCLE_SECONDS - DAY_SECONDS)
        second = RULES_SECOND + (second - RULES_SECOND) % CYCLE_SECONDS;
    const Period *found = zone->items;
    for (uint32_t count = zone->count; count > 1; count -= count / 2) {
        const Period *middle = found + count / 2;
        found = middle->start + (is_local ? middle->offset : 0) <= second ? middle : found;
    }
    return found->offset;
}

/* The variant is the sign with which the offset is added. */
static bool run_shift(ScalarCall *call)
{
    const int64_t *timestamps = call_integers(call, 0), sign = call->function->variant;
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t offset = find_offset(call->bound, floor_divide(timestamps[i], MICROS_PER_SECOND), sign < 0);
        if (!store_timestamp(call, i, (Int128)timestamps[i] + sign * offset * MICROS_PER_SECOND))
            return false;
    }
    return true;
}

#define SHIFT                                                                                                \
    .args = { TYPE_TIMESTAMP, TYPE_TEXT }, .result = TYPE_TIMESTAMP, .flags = FN_CAN_FAIL,                   \
    .bind = bind_zone, .run = run_shift

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "from_utc_timestamp", SHIFT, .variant = 1,
      .help = { "moment, zone", "What the zone's clocks show at a moment in UTC.",
                "from_utc_timestamp('2024-07-01 12:00:00', 'Europe/Paris')", "2024-07-01 14:00:00" } },
    { .name = "to_utc_timestamp", SHIFT, .variant = -1,
      .help = { "moment, zone", "The moment in UTC at which the zone's clocks show this; of two, the later.",
                "to_utc_timestamp('2024-01-01 12:00:00', 'America/New_York')", "2024-01-01 17:00:00" } },
};
/* clang-format on */

const ScalarFamily date_zone_functions = { "dates", rows, COUNT_OF(rows) };
