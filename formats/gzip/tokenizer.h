/* formats/gzip/tokenizer.h: decodes a stretch of a gzip file to literals and matches, without copying the
 * matches. That needs none of the text before it, so stretches can be decoded side by side.
 *
 * Positions count the file's bits. One thread at a time. */
#pragma once

#include "base/file.h"
#include "formats/gzip/codes.h"

#define MOST_TOKENS (1 << 20)
#define MOST_LITERALS (2 << 20)
#define MOST_MEMBERS 256
#define INPUT_BYTES (64 * KIB)

typedef struct MemberEnd {
    uint32_t tokens;         /* That come before it. */
    uint32_t checksum, size; /* As its trailer gives them. */
} MemberEnd;

typedef enum TokenizerState {
    AT_MEMBER,
    AT_BLOCK,
    IN_CODED_BLOCK,
    IN_STORED_BLOCK,
    AT_TRAILER,
    /* These are final. */
    AT_FILE_END,
    FILE_IS_CUT,
    FILE_IS_DAMAGED,
    FILE_IS_UNREADABLE, /* See `err`. */
} TokenizerState;

/* Set `file` and `file_size`, and zero the rest, to start at the file's start. */
typedef struct Tokenizer {
    const File *file;
    uint64_t file_size;
    TokenizerState state;
    uint64_t position;
    bool is_last_block;
    uint32_t stored_left;
    BlockCodes codes;
    Error err;

    uint64_t input_start, input_end; /* Offsets in the file, which zeros follow. */
    uint8_t input[INPUT_BYTES];

    uint32_t token_count, literal_count, end_count;
    Token *tokens;     /* Room for MOST_TOKENS. */
    uint8_t *literals; /* Room for MOST_LITERALS. */
    MemberEnd ends[MOST_MEMBERS];
} Tokenizer;

/* Moves to the first position in [from, to) that looks like the start of a block. False if none does. */
bool tokenizer_seek_block(Tokenizer *tokenizer, uint64_t from, uint64_t to);
/* Replaces the tokens by the next ones. Stops when it is full, in a final state, or at the first block that
 * starts at or after `stop`. */
void tokenizer_run(Tokenizer *tokenizer, uint64_t stop);
