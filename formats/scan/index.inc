/* formats/scan/index.inc: finds the separators of a stretch of text, 64 bytes at a time. Bit i of a mask
 * stands for byte i of the block:
 *
 *     text        1,"a,""b",3" nail\n
 *     quotes      ..1..11.1..1......      the last is dropped: it opens no field
 *     inside      ..111.11..........      the prefix XOR of the quotes
 *     separators  .1.......1.......1
 *
 * Needs TARGET, Block and its functions, prefix_xor() and store_positions(). */

/* What one block leaves to the next, as bits of that block. */
typedef struct Carry {
    uint64_t inside; /* All ones or all zeros. */
    uint64_t field_starts, after_closing, delimiter_rest, after_backslash;
} Carry;

typedef struct Indexer {
    size_t at, breaks;
    uint32_t *out;
    const uint32_t *enough;
    Block high_bits;
    uint64_t escapes, quoted_breaks;
    Carry carry;
} Indexer;

static ALWAYS_INLINE uint64_t lowest_bit(uint64_t mask)
{
    return mask & -mask;
}

TARGET static ALWAYS_INLINE void keep_separators(Indexer *indexer, const IndexRequest *request,
                                                 uint64_t separators, uint64_t breaks)
{
    size_t count = (size_t)__builtin_popcountll(separators);
    store_positions(indexer->out, separators, count, (uint32_t)indexer->at, request->sparse);
    indexer->out += count;
    indexer->breaks += (size_t)__builtin_popcountll(breaks);
    indexer->at += BLOCK_BYTES;
}

static ALWAYS_INLINE bool wants_whole_block(const Indexer *indexer, const IndexRequest *request)
{
    return indexer->at + BLOCK_BYTES <= request->end && indexer->out < indexer->enough;
}

/* Runs up to the first block with a quote. Most files have none, and are indexed twice as fast. */
TARGET static ALWAYS_INLINE void index_unquoted(Indexer *indexer, const IndexRequest *request)
{
    while (wants_whole_block(indexer, request)) {
        Block block = block_load(request->text + indexer->at);
        if (request->quote && block_equal(block, request->quote))
            return;
        uint64_t breaks = block_equal(block, '\n') | block_equal(block, '\r');
        indexer->high_bits = block_or(indexer->high_bits, block);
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

/* False if it met something odd. `common` is a constant, which says that the delimiter is one byte and that
 * there are quotes, escaped by doubling. */
TARGET static ALWAYS_INLINE bool index_block(Indexer *indexer, const IndexRequest *request, uint64_t present,
                                             bool common)
{
    Carry *carry = &indexer->carry;
    const char *bytes = request->text + indexer->at;
    uint32_t width = common ? 1 : request->delimiter_length;
    bool doubling = common || request->escape == request->quote;
    Block block = block_load(bytes);
    uint64_t breaks = (block_equal(block, '\n') | block_equal(block, '\r')) & present;
    uint64_t first_bytes = block_equal(block, request->delimiter[0]) & present;
    uint64_t delimiters = width == 1 ? first_bytes : find_long_delimiters(request, bytes, carry) & present;
    uint64_t quotes = common || request->quote ? block_equal(block, request->quote) & present : 0;
    uint64_t backslashes = doubling ? 0 : block_equal(block, request->escape) & present;
    if (!doubling)
        quotes &= ~find_escaped(backslashes, carry);

    uint64_t starts = common ? (breaks | delimiters) << 1 : breaks << 1 | delimiters << width;
    uint64_t inside, after_closing;
    for (;;) {
        inside = prefix_xor(quotes) ^ carry->inside;
        after_closing = (quotes & ~inside) << 1 | carry->after_closing;
        uint64_t stray = quotes & inside & ~(starts | carry->field_starts | after_closing);
        if (LIKELY(!stray))
            break;
        quotes ^= lowest_bit(stray);
    }
    uint64_t separators = (delimiters | breaks) & ~inside;
    uint64_t escapes = doubling ? after_closing & quotes : backslashes & inside;
    request->escapes[indexer->at / BLOCK_BYTES] = escapes;
    indexer->escapes |= escapes;
    indexer->quoted_breaks |= breaks & inside;
    indexer->high_bits = block_or(indexer->high_bits, block);
    carry->inside = (uint64_t)((int64_t)inside >> 63);
    carry->after_closing = (quotes & ~inside) >> 63;
    carry->field_starts = common ? separators >> 63 : breaks >> 63 | delimiters >> (64 - width);

    uint64_t odd = after_closing & ~(separators | (doubling ? quotes : 0)) & present;
    if (!common && request->first_byte_splits)
        odd |= first_bytes & ~(delimiters | inside);
    if (UNLIKELY(odd)) {
        separators &= lowest_bit(odd) - 1;
        keep_separators(indexer, request, separators, separators & breaks);
        return false;
    }
    keep_separators(indexer, request, separators, separators & breaks);
    return true;
}

/* Goes on to the end, or until it has enough. False if it met something odd. */
TARGET static ALWAYS_INLINE bool index_quoted(Indexer *indexer, const IndexRequest *request, bool common)
{
    while (common && wants_whole_block(indexer, request)) {
        if (!index_block(indexer, request, UINT64_MAX, true))
            return false;
    }
    while (indexer->at < request->end && indexer->out < indexer->enough) {
        size_t left = request->end - indexer->at;
        if (!index_block(indexer, request, left < BLOCK_BYTES ? (UINT64_C(1) << left) - 1 : UINT64_MAX,
                         false))
            return false;
    }
    return true;
}

TARGET static IndexResult index_text(const IndexRequest *shared_request)
{
    /* A copy, which the compiler knows that no store changes. */
    const IndexRequest request = *shared_request;
    Indexer indexer = { .at = TEXT_MARGIN,
                        .out = request.positions,
                        .enough = request.positions + request.wanted,
                        .carry.field_starts = 1 };
    bool common = request.delimiter_length == 1 && request.escape == request.quote;
    if (common)
        index_unquoted(&indexer, &request);
    size_t unquoted = indexer.at;
    if (unquoted > TEXT_MARGIN)
        indexer.carry.field_starts = indexer.out > request.positions && indexer.out[-1] == unquoted - 1;
    bool met_odd = !index_quoted(&indexer, &request, common && request.quote);
    if (indexer.escapes)
        memset(request.escapes, 0, unquoted / 8);
    return (IndexResult){ .count = (uint32_t)(indexer.out - request.positions),
                          .breaks = (uint32_t)indexer.breaks,
                          .met_odd = met_odd,
                          .non_ascii = block_has_high_bit(indexer.high_bits),
                          .has_quotes = request.quote && indexer.at > unquoted,
                          .has_escapes = indexer.escapes != 0,
                          .has_quoted_breaks = indexer.quoted_breaks != 0 };
}
