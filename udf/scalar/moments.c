#include "udf/scalar/moments.h"

#include "udf/scalar/characters.h"

/* clang-format off */
const UnitInfo units[UNIT_COUNT] = {
    [UNIT_MILLENNIUM] = { "millennium", " millennium millennia millenniums mil mils ", 12000, 0 },
    [UNIT_CENTURY] = { "century", " century centuries cent c ", 1200, 0 },
    [UNIT_DECADE] = { "decade", " decade decades dec decs ", 120, 0 },
    [UNIT_YEAR] = { "year", " year years yr yrs y ", 12, 0 },
    [UNIT_QUARTER] = { "quarter", " quarter quarters ", 3, 0 },
    [UNIT_MONTH] = { "month", " month months mon mons ", 1, 0 },
    [UNIT_WEEK] = { "week", " week weeks w weekofyear ", 0, 7 * MICROS_PER_DAY },
    [UNIT_DAY] = { "day", " day days d dayofmonth ", 0, MICROS_PER_DAY },
    [UNIT_HOUR] = { "hour", " hour hours hr hrs h ", 0, MICROS_PER_HOUR },
    [UNIT_MINUTE] = { "minute", " minute minutes min mins m ", 0, MICROS_PER_MINUTE },
    [UNIT_SECOND] = { "second", " second seconds sec secs s ", 0, MICROS_PER_SECOND },
    [UNIT_MILLISECOND] = { "millisecond", " millisecond milliseconds ms msec msecs ", 0, 1000 },
    [UNIT_MICROSECOND] = { "microsecond", " microsecond microseconds us usec usecs ", 0, 1 },
    [UNIT_ISO_YEAR] = { "isoyear", " isoyear ", 0, 0 },
    [UNIT_YEAR_WEEK] = { "yearweek", " yearweek ", 0, 0 },
    [UNIT_DAY_OF_YEAR] = { "dayofyear", " dayofyear doy ", 0, 0 },
    [UNIT_WEEKDAY] = { "dayofweek", " dayofweek dow weekday ", 0, 0 },
    [UNIT_ISO_WEEKDAY] = { "isodow", " isodow ", 0, 0 },
    [UNIT_EPOCH] = { "epoch", " epoch ", 0, 0 },
    [UNIT_JULIAN] = { "julian", " julian ", 0, 0 },
    [UNIT_ERA] = { "era", " era ", 0, 0 },
};
/* clang-format on */

bool binding_unit(ScalarBinding *binding, Unit *unit)
{
    const Value *name = binding_constant(binding, 0);
    if (!name)
        return binding_fail(binding, "the unit of %s must be a constant text, such as 'month'",
                            binding->function->name);
    Bytes text = bytes_of(&name->text);
    const char *wanted = arena_printf(binding->arena, " %.*s ", (int)text.size, text.data);
    for (*unit = 0; *unit < UNIT_COUNT && !memchr(text.data, ' ', text.size); ++*unit)
        if (strcasestr(units[*unit].spellings, wanted))
            return true;
    binding_fail(binding, "%s is not a unit of time", value_quoted(binding->arena, name));
    return error_hint(binding->err,
                      "The usual units are year, quarter, month, week, day, hour, minute and second.");
}

const int64_t *call_dates(const ScalarCall *call, uint32_t arg)
{
    if (call->args[arg].type.id == TYPE_DATE)
        return call_integers(call, arg);
    int64_t *dates = ARENA_RAW(call->arena, int64_t, call->count);
    divide_column(call_integers(call, arg), MICROS_PER_DAY, ROUND_DOWN, dates, call->count);
    return dates;
}

bool call_out_of_range(ScalarCall *call)
{
    return call_fail(call, "the result of \"%s\" is out of range for %s", call->function->name,
                     type_name(call->result.type).text);
}

int64_t date_in_month(Int128 month_number, int32_t day)
{
    enum { BEYOND_YEARS = 300000 };
    int64_t months = (int64_t)MIN(MAX(month_number, -12 * BEYOND_YEARS), 12 * BEYOND_YEARS);
    int32_t year = (int32_t)floor_divide(months, 12), month = (int32_t)months - 12 * year + 1;
    return date_from_civil((CivilDate){ year, month, day > 28 ? MIN(day, days_in_month(year, month)) : day });
}
