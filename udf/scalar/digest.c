/* udf/scalar/digest.c: checksums, hashes and random values. */
#include <isa-l/crc.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <sys/random.h>

#include "base/compare.h"
#include "base/simd.h"
#include "udf/scalar/encoding.h"
#include "udf/scalar/exact.h"
#include "udf/scalar/families.h"

/* The variant is the digest's length. */
static bool write_digest(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    const uint8_t *bytes = (const uint8_t *)text.data;
    uint8_t digest[SHA512_DIGEST_LENGTH];
    if (call->function->variant == MD5_DIGEST_LENGTH) {
        MD5_CTX context;
        MD5Init(&context);
        MD5Update(&context, bytes, text.size);
        MD5Final(digest, &context);
    } else if (call->function->variant == SHA1_DIGEST_LENGTH) {
        SHA1_CTX context;
        SHA1Init(&context);
        SHA1Update(&context, bytes, text.size);
        SHA1Final(digest, &context);
    } else if (call->function->variant == SHA512_DIGEST_LENGTH) {
        SHA2_CTX context;
        SHA512Init(&context);
        SHA512Update(&context, bytes, text.size);
        SHA512Final(digest, &context);
    } else {
        SHA2_CTX context;
        SHA256Init(&context);
        SHA256Update(&context, bytes, text.size);
        SHA256Final(digest, &context);
    }
    append_hex(out, digest, (size_t)call->function->variant, false);
    return true;
}

static bool run_crc32(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes text = bytes_of(&call_texts(call, 0)[i]);
        results[i] = crc32_gzip_refl(0, (const uint8_t *)text.data, text.size);
    }
    return true;
}

static bool run_hash(ScalarCall *call)
{
    uint64_t *hashes = call->result.values;
    uint32_t count = call->count;
    for (uint32_t i = 0; i < count; i++)
        hashes[i] = HASH_SEED;
    for (uint32_t arg = 0; arg < call->arg_count; arg++)
        hash_vector(&call->args[arg], count, hashes);
    for (uint32_t i = 0; i < count; i++)
        hashes[i] = hash_mix(hashes[i], HASH_SEED) >> 1;
    return true;
}

/* Hadoop's Text.hashCode() takes h to 31 * h + byte for each signed byte. Modulo 2^32, 31 has an inverse, so
 * n bytes take h to 31^n * (h + the sum of byte[k] / 31^(k + 1)). The zeros that pad a short text add nothing
 * to that sum, which needs no loop over the length: a third of the time on names. */
typedef struct HashWeights {
    uint32_t powers[sizeof(Text)], inverses[sizeof(Text)];
} HashWeights;

static HashWeights hash_weights(void)
{
    const uint32_t inverse_of_31 = 0xBDEF7BDF;
    HashWeights weights = { .powers = { 1 } };
    for (size_t k = 0; k < TEXT_INLINE_MAX; k++) {
        weights.powers[k + 1] = weights.powers[k] * 31;
        weights.inverses[k] = (k ? weights.inverses[k - 1] : 1) * inverse_of_31;
    }
    return weights;
}

static ALWAYS_INLINE uint32_t hash_short_text(const HashWeights *weights, uint32_t hash, const Text *text)
{
    for (size_t k = 0; k < sizeof *text; k++)
        hash += (uint32_t)((const int8_t *)text)[k] * weights->inverses[k];
    return hash * weights->powers[text->tag];
}

SIMD_KERNEL(void, hash_as_hadoop, (const Vector *column, uint32_t count, int64_t *restrict hashes),
            (column, count, hashes))
{
    const HashWeights weights = hash_weights();
    const Text *texts = column->values;
    const uint8_t *nulls = null_flags(column);
    for (size_t i = 0; i < count; i++) {
        uint32_t hash = (uint32_t)hashes[i];
        if (nulls[i])
            continue;
        if (!text_is_long(&texts[i]))
            hash = hash_short_text(&weights, hash, &texts[i]);
        for (size_t at = 0; text_is_long(&texts[i]) && at < texts[i].long_length; at++)
            hash = 31 * hash + (uint32_t)(int8_t)texts[i].pointer[at];
        hashes[i] = hash;
    }
}

/* Of one integer, or of the arguments' text with tabs between them. A NULL is an empty field. */
static bool run_hadoop_hash(ScalarCall *call)
{
    Vector first = call->args[0];
    int64_t *hashes = call->result.values;
    uint32_t count = call->count;
    for (uint32_t i = 0; i < count; i++)
        hashes[i] =
            first.type.id != TYPE_TEXT && !vector_is_null(&first, i) ? (uint32_t)exact_at(&first, i) : 1;
    for (uint32_t arg = 0; first.type.id == TYPE_TEXT && arg < call->arg_count; arg++) {
        for (uint32_t i = 0; arg && i < count; i++)
            hashes[i] = (uint32_t)(31 * hashes[i] + '\t');
        hash_as_hadoop(&call->args[arg], count, hashes);
    }
    for (uint32_t i = 0; i < count; i++)
        hashes[i] &= INT32_MAX;
    return true;
}

static bool bind_hadoop_hash(ScalarBinding *binding)
{
    Type type = binding->args[0]->type;
    if (binding->arg_count == 1 && (type.id == TYPE_BIGINT || (type.id == TYPE_DECIMAL && type.scale == 0)))
        return true;
    for (uint32_t i = 0; i < binding->arg_count; i++)
        if (!binding_cast(binding, i, TYPE(TYPE_TEXT)))
            return false;
    return true;
}

/* Blackman and Vigna's xoshiro256**. Its state is long enough that no two tasks' UUIDs meet. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t product = state[1] * 5, result = (product << 7 | product >> 57) * 9, shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = state[3] << 45 | state[3] >> 19;
    return result;
}

static uint64_t *random_state(ScalarCall *call)
{
    if (!*call->state) {
        *call->state = MEMORY_NEW(uint64_t, 4);
        if (getentropy(*call->state, 4 * sizeof(uint64_t)) != 0)
            fatal("the system gives no random numbers");
    }
    return *call->state;
}

static bool run_random(ScalarCall *call)
{
    uint64_t state[4];
    memcpy(state, random_state(call), sizeof state);
    double *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = (double)(int64_t)(next_random(state) >> 11) * 0x1p-53;
    memcpy(*call->state, state, sizeof state);
    return true;
}

static bool run_uuid(ScalarCall *call)
{
    enum { UUID_LENGTH = 36 };
    uint64_t *state = random_state(call);
    char *out = arena_bytes(call->arena, (size_t)call->count * UUID_LENGTH);
    for (uint32_t i = 0; i < call->count; i++, out += UUID_LENGTH) {
        uint64_t first = next_random(state), second = next_random(state);
        uint64_t middle = hex_of_four((uint32_t)(first >> 32), false);
        store_word(out, hex_of_four((uint32_t)first, false));
        store_word(out + 9, middle);
        store_word(out + 14, middle >> 32);
        middle = hex_of_four(((uint32_t)second & ~0xC0U) | 0x80, false); /* The variant of RFC 4122. */
        store_word(out + 19, middle);
        store_word(out + 24, middle >> 32);
        store_word(out + 28, hex_of_four((uint32_t)(second >> 32), false));
        out[8] = out[13] = out[18] = out[23] = '-';
        out[14] = '4'; /* The version. */
        ((Text *)call->result.values)[i] = text_long(out, UUID_LENGTH);
    }
    return true;
}

#define DIGEST(length)                                                                                       \
    .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_writer, .write = write_digest, .variant = (length)
#define HASH .args = { TYPE_ANY }, .result = TYPE_BIGINT, .flags = FN_VARIADIC | FN_SEES_NULLS

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "md5", DIGEST(MD5_DIGEST_LENGTH),
      .help = { "text", "The MD5 digest.", "md5('abc')", "900150983cd24fb0d6963f7d28e17f72" } },
    { .name = "sha1", .aliases = "sha", DIGEST(SHA1_DIGEST_LENGTH),
      .help = { "text", "The SHA-1 digest.", "left(sha1('abc'), 16)", "a9993e364706816a" } },
    { .name = "sha256", DIGEST(SHA256_DIGEST_LENGTH),
      .help = { "text", "The SHA-256 digest.", "left(sha256('abc'), 16)", "ba7816bf8f01cfea" } },
    { .name = "sha512", DIGEST(SHA512_DIGEST_LENGTH),
      .help = { "text", "The SHA-512 digest.", "left(sha512('abc'), 16)", "ddaf35a193617aba" } },
    { .name = "crc32", .args = { TYPE_TEXT }, .result = TYPE_BIGINT, .run = run_crc32,
      .help = { "text", "The checksum that gzip uses.", "crc32('abc')", "891568578" } },
    { .name = "hash", HASH, .run = run_hash,
      .help = { "x", "A quick 63-bit hash, for sampling and bucketing. It may change between versions.",
                "hash('a', 1) = hash('a', 1)", "true" } },
    { .name = "hadoop_hash", HASH, .bind = bind_hadoop_hash, .run = run_hadoop_hash,
      .help = { "x", "The number that Hadoop's HashPartitioner divides, as PARTITION BY HASH does.",
                "hadoop_hash('a')", "128" } },
    { .name = "random", .aliases = "rand", .result = TYPE_DOUBLE, .flags = FN_VOLATILE, .run = run_random,
      .release = memory_free, .help = { "", "A random number from 0 up to 1.", "random() < 1", "true" } },
    { .name = "uuid", .aliases = "gen_random_uuid uuidv4", .result = TYPE_TEXT, .flags = FN_VOLATILE, .run = run_uuid,
      .release = memory_free,
      .help = { "", "A random UUID. It is unique, but not fit to be a secret.", "length(uuid())", "36" } },
};
/* clang-format on */

const ScalarFamily digest_functions = { "encoding", rows, COUNT_OF(rows) };
