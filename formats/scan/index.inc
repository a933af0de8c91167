/* formats/scan/index.inc: finds the separators of a stretch of text. Bit i of a mask stands for byte i of a
 * block of 64:
 *
 *     text        1,"a,""b",3" nail\n
 *     quotes      ..1..11.1..1......      the last is dropped: it opens no field
 *     inside      ..111.11..........      the prefix XOR of the quotes
 *     separators  .1.......1.......1
 *
 * A tile of blocks passes through three loops: bytes to masks, masks to separators for LANES blocks at once,
 * and separators to positions. That is nearly twice as fast as taking each block through all three steps.
 *
 * Needs TARGET, Block and its functions, the functions on Lanes, and store_positions(). */

#define TILE_BLOCKS 32

/* One mask for each block of a tile. */
typedef struct Masks {
    uint64_t before; /* Of the last block of the tile before. */
    uint64_t of[TILE_BLOCKS];
} Masks;

typedef struct Tile {
    Masks breaks, returns, delimiters, quotes;
    Masks backslashes, half_delimiters; /* Only for layouts that are not common. */
    Masks separators;
} Tile;

typedef struct Indexer {
    size_t at, breaks;
    uint32_t *out;
    const uint32_t *enough;
    Block high_bits;
    Lanes any_escapes, any_quoted_lines;
    /* What the last block leaves to the next. */
    uint64_t inside; /* All ones or all zeros. */
    uint64_t delimiter_rest, after_backslash;
} Indexer;

static ALWAYS_INLINE uint64_t lowest_bit(uint64_t mask)
{
    return mask & -mask;
}

TARGET static ALWAYS_INLINE void keep_separators(Indexer *indexer, const IndexRequest *request,
                                                 uint64_t separators, uint64_t breaks)
{
    size_t count = (size_t)__builtin_popcountll(separators);
    store_positions(indexer->out, separators, count, (uint32_t)indexer->at, request->usual_count);
    indexer->out += count;
    indexer->breaks += (size_t)__builtin_popcountll(breaks);
    indexer->at += BLOCK_BYTES;
}

/* Runs up to the first block with a quote. Most files have none, and need no tiles. */
TARGET static ALWAYS_INLINE void index_unquoted(Indexer *indexer, const IndexRequest *request)
{
    while (indexer->at + BLOCK_BYTES <= request->end && indexer->out < indexer->enough) {
        Block block = block_load(request->text + indexer->at);
        if (request->quote && block_equal(block, request->quote))
            return;
        uint64_t breaks = block_equal(block, '\n') | block_equal(block, '\r');
        indexer->high_bits = block_or(indexer->high_bits, block);
        keep_separators(indexer, request, breaks | block_equal(block, request->delimiter[0]), breaks);
    }
}

/* The first bytes of delimiters longer than a byte. Of two matches that overlap, the earlier counts. */
TARGET static ALWAYS_INLINE uint64_t find_long_delimiters(Indexer *indexer, const IndexRequest *request,
                                                          const char *bytes)
{
    uint64_t matches = ~indexer->delimiter_rest;
    for (uint32_t i = 0; i < request->delimiter_length; i++)
        matches &= block_equal(block_load(bytes + i), request->delimiter[i]);
    for (;;) {
        Uint128 rest = 0;
        for (uint32_t i = 1; i < request->delimiter_length; i++)
            rest |= (Uint128)matches << i;
        uint64_t overlapping = matches & (uint64_t)rest;
        if (!overlapping) {
            indexer->delimiter_rest = (uint64_t)(rest >> 64);
            return matches;
        }
        matches ^= lowest_bit(overlapping);
    }
}

/* The bytes that a backslash escapes. */
static ALWAYS_INLINE uint64_t find_escaped(Indexer *indexer, uint64_t backslashes)
{
    uint64_t escaped = indexer->after_backslash;
    indexer->after_backslash = 0;
    for (backslashes &= ~escaped; backslashes;) {
        uint64_t backslash = lowest_bit(backslashes);
        escaped |= backslash << 1;
        indexer->after_backslash = backslash >> 63;
        backslashes &= ~(backslash | backslash << 1);
    }
    return escaped;
}

/* `common` is a constant, which says that the delimiter is one byte and that there are quotes, escaped by
 * doubling. */
TARGET static ALWAYS_INLINE void classify_block(Indexer *indexer, const IndexRequest *request, Tile *tile,
                                                size_t i, uint64_t present, bool common)
{
    const char *bytes = request->text + indexer->at + i * BLOCK_BYTES;
    Block block = block_load(bytes);
    indexer->high_bits = block_or(indexer->high_bits, block);
    uint64_t returns = block_equal(block, '\r') & present;
    uint64_t first_bytes = block_equal(block, request->delimiter[0]) & present;
    tile->returns.of[i] = returns;
    tile->breaks.of[i] = returns | (block_equal(block, '\n') & present);
    tile->delimiters.of[i] = first_bytes;
    tile->quotes.of[i] = common || request->quote ? block_equal(block, request->quote) & present : 0;
    if (common)
        return;
    if (request->delimiter_length > 1)
        tile->delimiters.of[i] = find_long_delimiters(indexer, request, bytes) & present;
    tile->half_delimiters.of[i] = request->first_byte_splits ? first_bytes & ~tile->delimiters.of[i] : 0;
    tile->backslashes.of[i] =
        request->escape == request->quote ? 0 : block_equal(block, request->escape) & present;
    tile->quotes.of[i] &= ~find_escaped(indexer, tile->backslashes.of[i]);
}

/* Returns the number of blocks. Beyond them, masks mean nothing. */
TARGET static ALWAYS_INLINE size_t classify_tile(Indexer *indexer, const IndexRequest *request, Tile *tile,
                                                 bool common)
{
    size_t left = request->end - indexer->at, whole = MIN(left / BLOCK_BYTES, TILE_BLOCKS);
#pragma GCC unroll 2
    for (size_t i = 0; i < whole; i++)
        classify_block(indexer, request, tile, i, UINT64_MAX, common);
    if (whole == TILE_BLOCKS || left % BLOCK_BYTES == 0)
        return whole;
    classify_block(indexer, request, tile, whole, (UINT64_C(1) << left % BLOCK_BYTES) - 1, common);
    return whole + 1;
}

TARGET static ALWAYS_INLINE Lanes masks_at(const Masks *masks, ptrdiff_t block)
{
    Lanes lanes;
    memcpy(&lanes, (const char *)masks + (1 + block) * (ptrdiff_t)sizeof masks->before, sizeof lanes);
    return lanes;
}

/* The bytes that come `distance` after those of the masks. */
TARGET static ALWAYS_INLINE Lanes bytes_after(const Masks *masks, ptrdiff_t block, int distance)
{
    return shifted_up(masks_at(masks, block), distance) |
           shifted_down(masks_at(masks, block - 1), BLOCK_BYTES - distance);
}

/* Where LANES blocks are quoted. */
typedef struct Quoting {
    Lanes inside, after_closing;
    Lanes stray; /* Quotes that seem to open, but start no field. Only the first is sure to be one. */
    uint64_t ends_inside;
} Quoting;

TARGET static ALWAYS_INLINE Quoting find_quoting(const Tile *tile, ptrdiff_t block, uint64_t starts_inside,
                                                 int delimiter_length)
{
    Lanes quotes = masks_at(&tile->quotes, block), inside = quotes;
#pragma GCC unroll 6
    for (int step = 1; step < BLOCK_BYTES; step *= 2)
        inside ^= shifted_up(inside, step);
    uint64_t parities = lanes_signs(inside); /* The same again, with a bit for each block. */
#pragma GCC unroll 3
    for (int step = 1; step < LANES; step *= 2)
        parities ^= parities << step;
    parities = parities << 1 ^ starts_inside;
    Lanes entered_inside = lanes_of_bits(parities);
    inside ^= entered_inside;

    Lanes after_closing =
        bytes_after(&tile->quotes, block, 1) & ~(shifted_up(inside, 1) | (entered_inside & 1));
    Lanes starts =
        bytes_after(&tile->breaks, block, 1) | bytes_after(&tile->delimiters, block, delimiter_length);
    return (Quoting){ inside, after_closing, quotes & inside & ~(starts | after_closing),
                      -(parities >> LANES & 1) };
}

/* The offset of the first bit that is set, counting through the lanes. */
TARGET static ALWAYS_INLINE size_t first_bit(Lanes masks)
{
    size_t lane = (size_t)__builtin_ctzll(lanes_signs(masks != 0));
    return lane * BLOCK_BYTES + (size_t)__builtin_ctzll((uint64_t)masks[lane]);
}

/* Returns the offset in the tile of the first odd byte, or SIZE_MAX. */
TARGET static ALWAYS_INLINE size_t find_separators(Indexer *indexer, const IndexRequest *request, Tile *tile,
                                                   size_t blocks, bool common)
{
    bool doubling = common || request->escape == request->quote;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)blocks;) {
        Quoting quoting = find_quoting(tile, i, indexer->inside, common ? 1 : (int)request->delimiter_length);
        if (UNLIKELY(lanes_any(quoting.stray))) {
            size_t stray = first_bit(quoting.stray);
            tile->quotes.of[i + stray / BLOCK_BYTES] ^= UINT64_C(1) << stray % BLOCK_BYTES;
            continue;
        }
        indexer->inside = quoting.ends_inside;
        Lanes breaks = masks_at(&tile->breaks, i), quotes = masks_at(&tile->quotes, i);
        Lanes separators = (masks_at(&tile->delimiters, i) | breaks) & ~quoting.inside;
        Lanes escapes =
            doubling ? quoting.after_closing & quotes : masks_at(&tile->backslashes, i) & quoting.inside;
        Lanes second_halves = bytes_after(&tile->returns, i, 1) & ~masks_at(&tile->returns, i); /* Of CRLF. */
        Lanes quoted_lines = breaks & quoting.inside & ~second_halves;
        memcpy(tile->separators.of + i, &separators, sizeof separators);
        memcpy(request->escapes + indexer->at / BLOCK_BYTES + i, &escapes, sizeof escapes);
        memcpy(request->quoted_lines + indexer->at / BLOCK_BYTES + i, &quoted_lines, sizeof quoted_lines);
        indexer->any_escapes |= escapes;
        indexer->any_quoted_lines |= quoted_lines;

        Lanes odd = quoting.after_closing & ~(doubling ? separators | quotes : separators);
        if (!common)
            odd |= masks_at(&tile->half_delimiters, i) & ~quoting.inside;
        if (UNLIKELY(lanes_any(odd)))
            return (size_t)i * BLOCK_BYTES + first_bit(odd);
        i += LANES;
    }
    return SIZE_MAX;
}

static ALWAYS_INLINE void start_next_tile(Masks *masks)
{
    masks->before = masks->of[TILE_BLOCKS - 1];
}

/* Goes on to the end, or until it has enough. False if it met something odd. */
TARGET static ALWAYS_INLINE bool index_quoted(Indexer *indexer, const IndexRequest *request, Tile *tile,
                                              bool common)
{
    while (indexer->at < request->end && indexer->out < indexer->enough) {
        size_t blocks = classify_tile(indexer, request, tile, common);
        for (size_t i = blocks; i % LANES; i++)
            tile->quotes.of[i] = tile->breaks.of[i] = 0;
        size_t odd = find_separators(indexer, request, tile, blocks, common);
        bool met_odd = odd < request->end - indexer->at;
        if (met_odd) {
            blocks = odd / BLOCK_BYTES + 1;
            tile->separators.of[blocks - 1] &= (UINT64_C(1) << odd % BLOCK_BYTES) - 1;
        }
        size_t i = 0;
        for (; i < blocks && indexer->out < indexer->enough; i++)
            keep_separators(indexer, request, tile->separators.of[i],
                            tile->separators.of[i] & tile->breaks.of[i]);
        if (met_odd && i == blocks)
            return false;
        start_next_tile(&tile->breaks);
        start_next_tile(&tile->returns);
        start_next_tile(&tile->delimiters);
        start_next_tile(&tile->quotes);
    }
    return true;
}

TARGET static IndexResult index_text(const IndexRequest *shared_request)
{
    /* A copy, which the compiler knows that no store changes. */
    const IndexRequest request = *shared_request;
    Indexer indexer = { .at = TEXT_MARGIN,
                        .out = request.positions,
                        .enough = request.positions + request.wanted };
    bool common = request.delimiter_length == 1 && request.escape == request.quote;
    if (common)
        index_unquoted(&indexer, &request);
    size_t unquoted = indexer.at;
    bool starts_field =
        unquoted == TEXT_MARGIN || (indexer.out > request.positions && indexer.out[-1] == unquoted - 1);
    Tile tile = { .breaks.before = (uint64_t)starts_field << 63 };
    bool met_odd = common && request.quote ? !index_quoted(&indexer, &request, &tile, true)
                                           : !index_quoted(&indexer, &request, &tile, false);
    bool has_quotes = request.quote && indexer.at > unquoted;
    if (has_quotes) {
        memset(request.escapes, 0, unquoted / 8);
        memset(request.quoted_lines, 0, unquoted / 8);
    }
    return (IndexResult){ .count = (uint32_t)(indexer.out - request.positions),
                          .breaks = (uint32_t)indexer.breaks,
                          .met_odd = met_odd,
                          .non_ascii = block_has_high_bit(indexer.high_bits),
                          .has_quotes = has_quotes,
                          .has_escapes = lanes_any(indexer.any_escapes),
                          .has_quoted_breaks = lanes_any(indexer.any_quoted_lines) };
}
