/* udf/scalar/sieve.h: rules out the texts that a regular expression cannot match, before it is run.
 *
 * Most patterns need some stretch of fixed width: `" [45]\d\d ` needs all six of its bytes, and
 * `(\w+)@example\.org` its last twelve. The sieve tests the four choosiest bytes of the best such stretch at
 * 64 places at once. On lines of a web log that takes about a third of the time of PCRE2's own search. */
#pragma once

#include "udf/scalar/characters.h"

#define SIEVE_PROBES 4

/* The byte at `offset` in the stretch lies from `low` to `low + span`. */
typedef struct Probe {
    uint8_t offset, low, span;
} Probe;

typedef struct Sieve {
    uint32_t width; /* Of the stretch; 0 if the pattern has none that is worth testing. */
    Probe probes[SIEVE_PROBES];
} Sieve;

/* `pattern` is valid, and is to be matched with regard to case. */
Sieve sieve_for(Bytes pattern);

/* Sets passed[i] to 0 if the pattern cannot match texts[i], and otherwise to 1. */
void sieve_texts(const Sieve *sieve, const Text *texts, uint32_t count, uint8_t *passed);
