/* formats/gzip/tokenizer.c: gzip's framing (RFC 1952) and deflate's blocks (RFC 1951), a small step at a
 * time. A step that reads past the end of the file is taken back. */
#include "formats/gzip/tokenizer.h"

#include "base/simd.h"

#define BATCH_STEPS 126 /* So that a batch yields fewer than 256 literals. */
#define STEP_MARGIN KIB /* More than a batch reads or writes. */
#define LENGTH_CODE_SYMBOLS 19

enum BlockType { BLOCK_STORED, BLOCK_FIXED, BLOCK_DYNAMIC };
enum MemberFlag { HAS_CHECKSUM = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16, RESERVED_FLAGS = 0xE0 };

static NO_INLINE void read_input(Tokenizer *self)
{
    size_t got = 0;
    self->input_start = self->position / 8;
    self->input_end = self->input_start + INPUT_BYTES;
    size_t size = MIN(INPUT_BYTES, self->file_size - MIN(self->file_size, self->input_start));
    if (self->state != FILE_IS_UNREADABLE &&
        !file_read_at(self->file, self->input, size, self->input_start, &got, &self->err))
        self->state = FILE_IS_UNREADABLE;
    if (got < size)
        self->file_size = self->input_start + got;
    memset(self->input + got, 0, INPUT_BYTES - got);
}

/* The byte that holds the next bit, with STEP_MARGIN more after it. */
static const uint8_t *next_bytes(Tokenizer *self)
{
    uint64_t offset = self->position / 8;
    if (UNLIKELY(offset < self->input_start || offset + STEP_MARGIN > self->input_end))
        read_input(self);
    return self->input + (offset - self->input_start);
}

/* At least 57 bits. */
static uint64_t peek_bits(Tokenizer *self)
{
    return load_word(next_bytes(self)) >> self->position % 8;
}

static ALWAYS_INLINE uint64_t low_bits(uint64_t bits, unsigned count)
{
    return bits & ((UINT64_C(1) << count) - 1);
}

static uint32_t take_bits(Tokenizer *self, unsigned count)
{
    uint64_t bits = low_bits(peek_bits(self), count);
    self->position += count;
    return (uint32_t)bits;
}

static int take_symbol(Tokenizer *self, const Code *code)
{
    return code_decode(code, peek_bits(self), &self->position);
}

static void skip_to_byte(Tokenizer *self)
{
    self->position += -self->position % 8;
}

static void skip_string(Tokenizer *self)
{
    while (take_bits(self, 8)) {
    }
}

static TokenizerState read_member_header(Tokenizer *self)
{
    if (self->position / 8 == self->file_size)
        return AT_FILE_END;
    const uint32_t signature[] = { 0x1F, 0x8B, 8 /* deflate */ };
    uint32_t first = take_bits(self, 8);
    if (!first) /* Zeros may pad the members. */
        return AT_MEMBER;
    if (first != signature[0] || take_bits(self, 8) != signature[1] || take_bits(self, 8) != signature[2])
        return FILE_IS_DAMAGED;
    uint32_t flags = take_bits(self, 8);
    self->position += 48; /* The time, the level and the system. */
    uint64_t extra = flags & HAS_EXTRA ? take_bits(self, 16) : 0;
    self->position += 8 * extra;
    if (flags & HAS_NAME)
        skip_string(self);
    if (flags & HAS_COMMENT)
        skip_string(self);
    self->position += flags & HAS_CHECKSUM ? 16 : 0;
    return flags & RESERVED_FLAGS ? FILE_IS_DAMAGED : AT_BLOCK;
}

static TokenizerState read_trailer(Tokenizer *self)
{
    skip_to_byte(self);
    MemberEnd *end = &self->ends[self->end_count++];
    end->tokens = self->token_count;
    end->checksum = take_bits(self, 32);
    end->size = take_bits(self, 32);
    return AT_MEMBER;
}

/* Symbols below 16 are lengths; 16 repeats the last one, and 17 and 18 are runs of zeros. */
static bool read_lengths(Tokenizer *self, const Code *code, uint8_t *lengths, uint32_t count)
{
    for (uint32_t at = 0; at < count;) {
        int symbol = take_symbol(self, code);
        uint32_t run = symbol < 16    ? 1
                       : symbol == 16 ? 3 + take_bits(self, 2)
                       : symbol == 17 ? 3 + take_bits(self, 3)
                                      : 11 + take_bits(self, 7);
        if (symbol < 0 || at + run > count || (symbol == 16 && !at))
            return false;
        uint8_t length = symbol < 16 ? (uint8_t)symbol : symbol == 16 ? lengths[at - 1] : 0;
        while (run--)
            lengths[at++] = length;
    }
    return true;
}

static bool read_dynamic_codes(Tokenizer *self)
{
    static const uint8_t order[LENGTH_CODE_SYMBOLS] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                        11, 4,  12, 3, 13, 2, 14, 1, 15 };
    uint32_t literals = END_OF_BLOCK + 1 + take_bits(self, 5);
    uint32_t distances = 1 + take_bits(self, 5);
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS] = { 0 };
    for (uint32_t i = 0, count = 4 + take_bits(self, 4); i < count; i++)
        lengths[order[i]] = (uint8_t)take_bits(self, 3);
    Code length_code;
    code_build(&length_code, lengths, LENGTH_CODE_SYMBOLS);
    if (length_code.unused < 0 || !read_lengths(self, &length_code, lengths, literals + distances))
        return false;
    code_build(&self->codes.literals, lengths, literals);
    code_build(&self->codes.distances, lengths + literals, distances);
    return lengths[END_OF_BLOCK] && self->codes.literals.unused >= 0 && self->codes.distances.unused >= 0;
}

static void use_fixed_codes(BlockCodes *codes)
{
    uint8_t lengths[LITERAL_SYMBOLS];
    for (int i = 0; i < LITERAL_SYMBOLS; i++)
        lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : 8;
    code_build(&codes->literals, lengths, LITERAL_SYMBOLS);
    memset(lengths, 5, DISTANCE_SYMBOLS);
    code_build(&codes->distances, lengths, DISTANCE_SYMBOLS);
}

static TokenizerState read_block_header(Tokenizer *self)
{
    self->is_last_block = take_bits(self, 1);
    uint32_t type = take_bits(self, 2);
    if (type == BLOCK_STORED) {
        skip_to_byte(self);
        self->stored_left = take_bits(self, 16);
        return (self->stored_left ^ take_bits(self, 16)) == 0xFFFF ? IN_STORED_BLOCK : FILE_IS_DAMAGED;
    }
    if (type == BLOCK_FIXED)
        use_fixed_codes(&self->codes);
    else if (type != BLOCK_DYNAMIC || !read_dynamic_codes(self))
        return FILE_IS_DAMAGED;
    block_codes_make_steps(&self->codes);
    return IN_CODED_BLOCK;
}

static void add_token(Tokenizer *self, uint32_t length, uint32_t distance)
{
    self->tokens[self->token_count++] = make_token(self->literal_count, length, distance);
}

static TokenizerState after_block(const Tokenizer *self)
{
    return self->is_last_block ? AT_TRAILER : AT_BLOCK;
}

static TokenizerState read_stored(Tokenizer *self)
{
    uint32_t count = MIN(self->stored_left, UINT8_MAX);
    memcpy(self->literals + self->literal_count, next_bytes(self), count);
    self->literal_count += count;
    self->stored_left -= count;
    self->position += 8 * (uint64_t)count;
    add_token(self, 0, 1);
    return self->stored_left ? IN_STORED_BLOCK : after_block(self);
}

static ALWAYS_INLINE uint32_t extra_bits(Step step, uint64_t bits)
{
    return (uint32_t)(low_bits(bits, step_bits(step)) >> step_code_bits(step));
}

/* Joins a step that has only a length with that of its distance. */
static ALWAYS_INLINE Step complete_match(const BlockCodes *codes, Step length, uint64_t bits)
{
    Step distance = codes->distance_steps[low_bits(bits >> step_bits(length), DISTANCE_BITS)];
    Token token = step_token(length) + make_token(0, extra_bits(length, bits), 1);
    return (make_step(step_bits(length), 0, token) + distance) | (length & STEP_UNKNOWN);
}

/* Decodes for as long as the tables serve, and returns whether they did to the end. Every step stores two
 * literals and a token, and advances by what it really has, so that it takes one look-up and no branch on the
 * data. */
SIMD_KERNEL(bool, take_steps, (Tokenizer * self, const uint8_t *start), (self, start))
{
    uint8_t *literals = self->literals;
    size_t literal_count = self->literal_count;
    Token *token = self->tokens + self->token_count;
    /* `bits` are the next `held` bits, and then some of those at `next`. */
    const uint8_t *next = start + 7;
    uint64_t held = 56 - self->position % 8, bits = load_word(start) >> self->position % 8;
    int left = BATCH_STEPS;
    for (Step step = self->codes.steps[low_bits(bits, STEP_BITS)]; left; left--) {
        if (UNLIKELY(step & (STEP_LENGTH_ONLY | STEP_UNKNOWN))) {
            step = complete_match(&self->codes, step, bits);
            if (step & STEP_UNKNOWN)
                break;
        }
        uint16_t pair = step_literals(step);
        memcpy(literals + literal_count, &pair, sizeof pair);
        *token = step_token(step) + extra_bits(step, bits) + make_token((uint32_t)literal_count, 0, 1);
        token += token_length(step_token(step)) != 0;
        literal_count += token_literals(step_token(step), 0);
        bits >>= step_bits(step) % 64;
        held -= step_bits(step);
        step = self->codes.steps[low_bits(bits, STEP_BITS)];
        bits |= load_word(next) << held;
        next += (63 - held) / 8;
        held |= 56;
    }
    self->position += 8 * (uint64_t)(next - start) - held - self->position % 8;
    self->literal_count = (uint32_t)literal_count;
    self->token_count = (uint32_t)(token - self->tokens);
    return !left;
}

static TokenizerState read_coded(Tokenizer *self)
{
    bool tables_served = take_steps(self, next_bytes(self));
    int symbol = tables_served ? 0 : take_symbol(self, &self->codes.literals);
    if (symbol >= 0 && symbol <= END_OF_BLOCK) {
        self->literals[self->literal_count] = (uint8_t)symbol;
        self->literal_count += !tables_served && symbol < END_OF_BLOCK;
        add_token(self, 0, 1);
        return symbol == END_OF_BLOCK ? after_block(self) : IN_CODED_BLOCK;
    }
    Range lengths = length_range(symbol);
    uint32_t length = lengths.base + take_bits(self, lengths.extra_bits);
    Range distances = distance_range(take_symbol(self, &self->codes.distances));
    if (!lengths.base || !distances.base)
        return FILE_IS_DAMAGED;
    add_token(self, length, distances.base + take_bits(self, distances.extra_bits));
    return IN_CODED_BLOCK;
}

void tokenizer_run(Tokenizer *self, uint64_t stop)
{
    static TokenizerState (*const steps[AT_FILE_END])(Tokenizer *) = {
        [AT_MEMBER] = read_member_header, [AT_BLOCK] = read_block_header, [IN_CODED_BLOCK] = read_coded,
        [IN_STORED_BLOCK] = read_stored,  [AT_TRAILER] = read_trailer,
    };
    self->token_count = self->literal_count = self->end_count = 0;
    while (self->state < AT_FILE_END && !(self->state == AT_BLOCK && self->position >= stop) &&
           self->token_count + STEP_MARGIN < MOST_TOKENS &&
           self->literal_count + STEP_MARGIN < MOST_LITERALS && self->end_count < MOST_MEMBERS) {
        uint32_t token_count = self->token_count, end_count = self->end_count;
        TokenizerState next = steps[self->state](self);
        if (self->state != FILE_IS_UNREADABLE)
            self->state = self->position > 8 * self->file_size ? FILE_IS_CUT : next;
        if (self->state > AT_FILE_END) {
            self->token_count = token_count;
            self->end_count = end_count;
        }
    }
}

#define SHARE_BITS 12 /* The lengths of four codes. */

/* For any four lengths, how much of 128 their codes take up. */
static void tabulate_shares(uint16_t shares[1 << SHARE_BITS])
{
    shares[0] = 0;
    for (uint32_t lengths = 1; lengths < 1 << SHARE_BITS; lengths++)
        shares[lengths] = shares[lengths / 8] + (128 >> lengths % 8) % 128;
}

/* Whether a dynamic block's header would have a complete code for its code lengths. */
static bool may_start_block(const uint16_t *shares, const uint8_t *bytes, unsigned bit)
{
    unsigned count = 4 + (unsigned)low_bits(load_word(bytes) >> (bit + 13), 4), sum = 0;
    uint64_t lengths = low_bits(load_word(bytes + (bit + 17) / 8) >> (bit + 17) % 8, 3 * count);
#pragma GCC unroll 5
    for (int at = 0; at < 3 * LENGTH_CODE_SYMBOLS; at += SHARE_BITS)
        sum += shares[low_bits(lengths >> at, SHARE_BITS)];
    return sum == 128;
}

/* Marks the bits that a dynamic block's type follows, and then two counts that are below 30. */
static uint64_t find_dynamic_types(uint64_t bits)
{
    uint64_t four_ones = bits & bits >> 1 & bits >> 2 & bits >> 3;
    return ~bits >> 1 & bits >> 2 & ~four_ones >> 4 & ~four_ones >> 9;
}

bool tokenizer_seek_block(Tokenizer *self, uint64_t from, uint64_t to)
{
    const unsigned stride = 44;
    uint16_t shares[1 << SHARE_BITS];
    tabulate_shares(shares);
    self->state = AT_BLOCK;
    for (uint64_t base = from; base < to && self->state == AT_BLOCK; base += stride) {
        self->position = base;
        uint64_t dynamic = low_bits(find_dynamic_types(peek_bits(self)), stride);
        for (; dynamic; dynamic &= dynamic - 1) {
            uint64_t start = self->position = base + (unsigned)__builtin_ctzll(dynamic);
            if (!may_start_block(shares, next_bytes(self), start % 8))
                continue;
            self->position += 3;
            bool is_block = read_dynamic_codes(self) && !self->codes.literals.unused;
            self->position = start;
            if (is_block && start < to)
                return true;
        }
    }
    return false;
}
