/* A plug-in with one function of each kind, and a custom partitioner. Build it with
 *
 *     cc -O2 -shared -fPIC -I../../udf -o plugin.so plugin.c
 */
#include <mrsql_plugin.h>

/* luhn_valid(number): whether the check digit of a card number is right. */
static bool luhn_valid(MrsqlCall *call)
{
    const MrsqlText *numbers = call->args[0].values;
    uint8_t *valid = call->results[0].values;
    for (uint32_t row = 0; row < call->count; row++) {
        const char *digits = mrsql_text_data(&numbers[row]);
        size_t length = mrsql_text_length(&numbers[row]), sum = 0;
        for (size_t back = 0; back < length; back++) {
            unsigned digit = (unsigned)(digits[length - 1 - back] - '0');
            if (digit > 9)
                return call->fail(call, "'%.*s' is not all digits", (int)length, digits);
            digit *= back % 2 ? 2 : 1;
            sum += digit / 10 + digit % 10;
        }
        valid[row] = length > 0 && sum % 10 == 0;
    }
    return true;
}

/* issuer_part(number): a partitioner is just an integer function. Visa, Mastercard, then all others. */
static bool issuer_part(MrsqlCall *call)
{
    const MrsqlText *numbers = call->args[0].values;
    int64_t *parts = call->results[0].values;
    for (uint32_t row = 0; row < call->count; row++) {
        int first = mrsql_text_length(&numbers[row]) ? mrsql_text_data(&numbers[row])[0] : 0;
        parts[row] = first == '4' ? 0 : first == '5' ? 1 : 2;
    }
    return true;
}

/* weighted_mean(value, weight) */
typedef struct WeightedMean {
    double total, weight;
} WeightedMean;

static bool mean_update(MrsqlCall *call)
{
    const double *values = call->args[0].values, *weights = call->args[1].values;
    for (uint32_t row = 0; row < call->count; row++) {
        WeightedMean *mean = mrsql_state(call, row);
        mean->total += values[row] * weights[row];
        mean->weight += weights[row];
    }
    return true;
}

static bool mean_merge(MrsqlCall *call, void *state, const void *other)
{
    (void)call;
    WeightedMean *mean = state;
    const WeightedMean *more = other;
    mean->total += more->total;
    mean->weight += more->weight;
    return true;
}

static bool mean_finish(MrsqlCall *call, const void *state, uint32_t row)
{
    const WeightedMean *mean = state;
    if (mean->weight == 0)
        call->results[0].nulls[row] = 1;
    else
        ((double *)call->results[0].values)[row] = mean->total / mean->weight;
    return true;
}

/* instalments(cents, count): the sum in that many payments, of which the first take the odd cents. */
static bool instalments(MrsqlCall *call)
{
    const int64_t *sums = call->args[0].values, *counts = call->args[1].values;
    int64_t *numbers = call->results[0].values, *payments = call->results[1].values;
    for (uint32_t origin = 0; origin < call->count; origin++) {
        if (sums[origin] < 0)
            return call->fail(call, "the sum is negative");
        for (int64_t paid = 0; paid < counts[origin]; paid++) {
            uint32_t row;
            if (!call->add_row(call, origin, &row))
                return false;
            numbers[row] = paid + 1;
            payments[row] = sums[origin] / counts[origin] + (paid < sums[origin] % counts[origin]);
        }
    }
    return true;
}

static const MrsqlScalar scalars[] = {
    { .name = "luhn_valid",
      .summary = "Tests the check digit of a card number.",
      .args = { MRSQL_TEXT },
      .result = MRSQL_BOOLEAN,
      .run = luhn_valid },
    { .name = "issuer_part",
      .summary = "0 for Visa, 1 for Mastercard, 2 for any other card.",
      .args = { MRSQL_TEXT },
      .result = MRSQL_BIGINT,
      .run = issuer_part },
    { 0 },
};

static const MrsqlAggregate aggregates[] = {
    { .name = "weighted_mean",
      .summary = "The mean of the values, each counted by its weight.",
      .args = { MRSQL_DOUBLE, MRSQL_DOUBLE },
      .result = MRSQL_DOUBLE,
      .state_size = sizeof(WeightedMean),
      .update = mean_update,
      .merge = mean_merge,
      .finish = mean_finish },
    { 0 },
};

static const MrsqlTable tables[] = {
    { .name = "instalments",
      .summary = "Divides a sum of cents into even payments.",
      .args = { MRSQL_BIGINT, MRSQL_BIGINT },
      .columns = { { "number", MRSQL_BIGINT }, { "due", MRSQL_BIGINT } },
      .run = instalments },
    { 0 },
};

const MrsqlPlugin mrsql_plugin = { MRSQL_PLUGIN_VERSION, scalars, aggregates, tables };
