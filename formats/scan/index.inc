/* formats/scan/index.inc: finds the separators of a stretch of text, 64 bytes at a time. Bit i of a mask
 * stands for byte i of the block:
 *
 *     text        1,"a,""b",3" nail\n
 *     quotes      ..1..11.1..1......      the last is dropped: it opens no field
 *     inside      ..111.11..........      the prefix XOR of the quotes
 *     separators  .1.......1.......1
 *
 * Needs TARGET, Block, block_load(), block_equal(), block_high_bits(), prefix_xor() and store_positions(). */

/* What one block leaves to the next, as bits of that block. */
typedef struct Carry {
    uint64_t inside; /* All ones or all zeros. */
    uint64_t field_starts, after_closing, delimiter_rest, after_backslash, field_has_escape;
} Carry;

typedef struct Indexer {
    uint32_t at, count, breaks;
    uint64_t high_bits, quotes, escapes, quoted_breaks, odd;
    Carry carry;
} Indexer;

static ALWAYS_INLINE uint64_t lowest_bit(uint64_t mask)
{
    return mask & -mask;
}

static ALWAYS_INLINE uint64_t bytes_present(uint32_t remaining)
{
    return LIKELY(remaining >= BLOCK_BYTES) ? UINT64_MAX : (UINT64_C(1) << remaining) - 1;
}

TARGET static ALWAYS_INLINE void keep_separators(Indexer *indexer, const IndexRequest *request,
                                                 uint64_t separators, uint64_t breaks)
{
    uint32_t count = (uint32_t)__builtin_popcountll(separators);
    store_positions(request->positions + indexer->count, separators, count, indexer->at, request->sparse);
    indexer->count += count;
    indexer->breaks += (uint32_t)__builtin_popcountll(breaks);
    indexer->at += BLOCK_BYTES;
}

/* Runs up to the first block with a quote. Most files have none, and need half the instructions. */
TARGET static ALWAYS_INLINE void index_unquoted(Indexer *indexer, const IndexRequest *request)
{
    while (indexer->at + BLOCK_BYTES <= request->end && indexer->count < request->wanted) {
        Block block = block_load(request->text + indexer->at);
        if (request->quote && block_equal(block, request->quote))
            return;
        uint64_t breaks = block_equal(block, '\n') | block_equal(block, '\r');
        indexer->high_bits |= block_high_bits(block);
        keep_separators(indexer, request, breaks | block_equal(block, request->delimiter[0]), breaks);
    }
}

/* The first bytes of delimiters longer than a byte. Of two matches that overlap, the earlier counts. */
TARGET static ALWAYS_INLINE uint64_t find_long_delimiters(const IndexRequest *request, const char *bytes,
                                                          Carry *carry)
{
    uint64_t matches = ~carry->delimiter_rest;
    for (uint32_t i = 0; i < request->delimiter_length; i++)
        matches &= block_equal(block_load(bytes + i), request->delimiter[i]);
    for (;;) {
        Uint128 rest = 0;
        for (uint32_t i = 1; i < request->delimiter_length; i++)
            rest |= (Uint128)matches << i;
        uint64_t overlapping = matches & (uint64_t)rest;
        if (!overlapping) {
            carry->delimiter_rest = (uint64_t)(rest >> 64);
            return matches;
        }
        matches ^= lowest_bit(overlapping);
    }
}

/* The bytes that a backslash escapes. */
static ALWAYS_INLINE uint64_t find_escaped(uint64_t backslashes, Carry *carry)
{
    uint64_t escaped = carry->after_backslash;
    carry->after_backslash = 0;
    for (backslashes &= ~escaped; backslashes;) {
        uint64_t backslash = lowest_bit(backslashes);
        escaped |= backslash << 1;
        carry->after_backslash = backslash >> 63;
        backslashes &= ~(backslash | backslash << 1);
    }
    return escaped;
}

/* The first separator after each escape: adding lets a carry run along the field until it meets one. */
static ALWAYS_INLINE uint64_t find_escaped_ends(uint64_t escapes, uint64_t separators, Carry *carry)
{
    uint64_t sum;
    bool overflowed = __builtin_add_overflow(~separators, escapes, &sum);
    overflowed |= __builtin_add_overflow(sum, carry->field_has_escape, &sum);
    carry->field_has_escape = overflowed;
    return sum & separators;
}

/* `common` is a constant: the delimiter is one byte, and quotes are escaped by doubling. */
TARGET static ALWAYS_INLINE void index_block(Indexer *indexer, const IndexRequest *request, bool common)
{
    Carry *carry = &indexer->carry;
    const char *bytes = request->text + indexer->at;
    uint32_t width = common ? 1 : request->delimiter_length;
    bool doubling = common || request->escape == request->quote;
    uint64_t present = bytes_present(request->end - indexer->at);
    Block block = block_load(bytes);
    uint64_t breaks = (block_equal(block, '\n') | block_equal(block, '\r')) & present;
    uint64_t first_bytes = block_equal(block, request->delimiter[0]) & present;
    uint64_t delimiters = width == 1 ? first_bytes : find_long_delimiters(request, bytes, carry) & present;
    uint64_t quotes = request->quote ? block_equal(block, request->quote) & present : 0;
    uint64_t backslashes = doubling ? 0 : block_equal(block, request->escape) & present;
    if (!doubling)
        quotes &= ~find_escaped(backslashes, carry);

    uint64_t field_starts = carry->field_starts | breaks << 1 | delimiters << width;
    uint64_t inside, after_closing;
    for (;;) {
        inside = prefix_xor(quotes) ^ carry->inside;
        after_closing = (quotes & ~inside) << 1 | carry->after_closing;
        uint64_t stray = quotes & inside & ~(field_starts | after_closing);
        if (LIKELY(!stray))
            break;
        quotes ^= lowest_bit(stray);
    }
    uint64_t separators = (delimiters | breaks) & ~inside;
    uint64_t escapes = doubling ? after_closing & quotes : backslashes & inside;
    uint64_t odd = after_closing & ~(separators | (doubling ? quotes : 0)) & present;
    if (!common && request->first_byte_splits)
        odd |= first_bytes & ~(delimiters | inside);
    if (UNLIKELY(odd)) {
        separators &= lowest_bit(odd) - 1;
        indexer->odd = odd;
    }

    request->escaped_ends[(indexer->at - request->start) / BLOCK_BYTES] =
        find_escaped_ends(escapes, separators, carry);
    carry->inside = (uint64_t)((int64_t)inside >> 63);
    carry->after_closing = (quotes & ~inside) >> 63;
    carry->field_starts = breaks >> 63 | delimiters >> (64 - width);
    indexer->high_bits |= block_high_bits(block);
    indexer->quotes |= quotes;
    indexer->escapes |= escapes;
    indexer->quoted_breaks |= breaks & inside;
    keep_separators(indexer, request, separators, separators & breaks);
}

TARGET static ALWAYS_INLINE void index_blocks(Indexer *indexer, const IndexRequest *request, bool common)
{
    while (indexer->at < request->end && indexer->count < request->wanted && !indexer->odd)
        index_block(indexer, request, common);
}

TARGET static IndexResult index_text(const IndexRequest *shared_request)
{
    /* A copy, which the stores of positions cannot be feared to change. */
    const IndexRequest request = *shared_request;
    Indexer indexer = { .at = request.start, .carry.field_starts = 1 };
    if (request.delimiter_length == 1 && request.escape == request.quote) {
        index_unquoted(&indexer, &request);
        if (indexer.at > request.start) {
            indexer.carry.field_starts =
                indexer.count && request.positions[indexer.count - 1] == indexer.at - 1;
            memset(request.escaped_ends, 0, (indexer.at - request.start) / 8);
        }
        index_blocks(&indexer, &request, true);
    } else {
        index_blocks(&indexer, &request, false);
    }
    return (IndexResult){ .count = indexer.count,
                          .breaks = indexer.breaks,
                          .met_odd = indexer.odd != 0,
                          .non_ascii = indexer.high_bits != 0,
                          .has_quotes = indexer.quotes != 0,
                          .has_escapes = indexer.escapes != 0,
                          .has_quoted_breaks = indexer.quoted_breaks != 0 };
}
