/* formats/scan/parse_times.inc: dates and timestamps such as 2024-03-09 17:05:00.25 and 9/3/2024. */

/* Takes `word` apart by a pattern of eight bytes, in which '0' stands for a digit and any other
 * for itself. */
TARGET static ALWAYS_INLINE Lanes match_pattern(Lanes word, const char *pattern, Lanes *odd)
{
    Lanes expected = lanes_of((int64_t)load_word(pattern));
    Lanes digits = word ^ expected;
    *odd |= non_digits(digits) | (digits & (Lanes)((ByteLanes)expected != '0'));
    return digits;
}

/* The arithmetic of date_from_civil(), dividing by multiplying. */
TARGET static ALWAYS_INLINE Parsed days_from_civil(Lanes year, Lanes month, Lanes day)
{
    Lanes last_day = choose(month == 2, lanes_of(28), 30 + ((month ^ shifted_down(month, 3)) & 1));
    Lanes odd = if_negative((year - 1) | (month - 1) | (12 - month) | (day - 1) | (last_day - day));
    Lanes early = month < 3;
    year += early;
    month += (early & 12) - 3;
    Lanes centuries = shifted_down(times(year, 5243), 19);
    Lanes days = times(year, 365) + shifted_down(year, 2) - centuries + shifted_down(centuries, 2) +
                 shifted_down(times(month, 979) + 15, 5);
    return (Parsed){ days + day - 719469, odd };
}

/* Of the first ten bytes. 29 February is left to the full rule. */
TARGET static ALWAYS_INLINE Parsed read_days(WordPair words)
{
    Lanes odd = { 0 };
    Lanes front = match_pattern(words.first, "0000-00-", &odd);
    Lanes back = match_pattern(shifted_up(words.second, 48),
                               "\0\0\0\0\0\0"
                               "00",
                               &odd);
    Lanes pairs = lanes_join_digits((front & UINT32_MAX) | shifted_up(shifted_down(front, 40), 32) | back);
    Parsed days = days_from_civil(lanes_join_pairs(pairs) & 0xFFFF, shifted_down(pairs, 32) & 0xFFFF,
                                  shifted_down(pairs, 48));
    return (Parsed){ days.value, days.odd | odd };
}

TARGET static ALWAYS_INLINE Lanes bytes_at(Lanes word, int first, int count)
{
    return shifted_down(word, 8 * first) & ((INT64_C(1) << 8 * count) - 1);
}

/* Puts a zero before the digit at byte `at` if it stands alone. Returns where it did. */
TARGET static ALWAYS_INLINE Lanes pad_digit(WordPair *words, int at)
{
    Lanes alone = bytes_at(words->first, at + 1, 1) < '0', before = bytes_at(words->first, 0, at);
    Lanes padded = before | (int64_t)'0' << 8 * at | shifted_up(words->first ^ before, 8);
    words->second =
        choose(alone, shifted_up(words->second, 8) | shifted_down(words->first, 56), words->second);
    words->first = choose(alone, padded, words->first);
    return alone;
}

/* Rewrites the date at the start of a field as ISO 8601 would have it. Gives the size that it had. */
TARGET static ALWAYS_INLINE Parsed respell_date(WordPair *words, Lanes length, DateStyle style)
{
    Lanes size = lanes_of(10), year, month, day, mark, other_mark;
    if (style == STYLE_YEAR_FIRST) {
        size += pad_digit(words, 5);
        Lanes alone = length == size - 1;
        size += alone;
        year = bytes_at(words->first, 0, 4);
        month = bytes_at(words->first, 5, 2);
        day = choose(alone, shifted_up(words->second, 8) | '0', words->second);
        mark = bytes_at(words->first, 4, 1);
        other_mark = bytes_at(words->first, 7, 1);
    } else {
        size += pad_digit(words, 0);
        size += pad_digit(words, 3);
        year = bytes_at(words->first, 6, 2) | shifted_up(bytes_at(words->second, 0, 2), 16);
        month = bytes_at(words->first, style == STYLE_DAY_FIRST ? 3 : 0, 2);
        day = bytes_at(words->first, style == STYLE_DAY_FIRST ? 0 : 3, 2);
        mark = bytes_at(words->first, 2, 1);
        other_mark = bytes_at(words->first, 5, 1);
    }
    words->first = year | shifted_up(month, 40) | (int64_t)load_word("\0\0\0\0-\0\0-");
    words->second = day;
    return (Parsed){ size, (mark ^ other_mark) | if_negative((mark - '-') | ('/' - mark)) };
}

TARGET static ALWAYS_INLINE Parsed read_dates(const Fields *fields, const ParseRules *rules)
{
    WordPair words = words_from_start(fields, 0);
    Parsed size = { lanes_of(10), { 0 } };
    if (rules->date_style != STYLE_ISO)
        size = respell_date(&words, fields->length, rules->date_style);
    Parsed days = read_days(words);
    return (Parsed){ days.value, days.odd | size.odd | (fields->length ^ size.value) };
}

/* The `count` bytes after the seconds: perhaps a point and up to six digits, and perhaps a Z. */
TARGET static ALWAYS_INLINE Parsed read_micros(Lanes word, Lanes count)
{
    count += (lanes_shift_down(word, shifted_up(count - 1, 3)) & 0xFF) == 'Z';
    Lanes odd = (count & ~7) | (count == 1);
    Lanes kept = first_bytes(count);
    Lanes digits =
        match_pattern(choose(kept, word, lanes_of((int64_t)load_word(".0000000"))), ".0000000", &odd);
    return (Parsed){ eight_digits(shifted_up(digits, 8)), odd };
}

TARGET static ALWAYS_INLINE Parsed read_timestamps(const Fields *fields, const ParseRules *rules)
{
    WordPair front = words_from_start(fields, 0), back = words_from_start(fields, 11);
    Lanes between = bytes_at(front.second, 2, 1), odd = (between != ' ') & (between != 'T');
    if (rules->date_style != STYLE_ISO) {
        Parsed size = respell_date(&front, fields->length, rules->date_style);
        odd |= size.odd | (size.value ^ 10);
    }
    Parsed days = read_days(front), micros = read_micros(back.second, fields->length - 19);
    odd |= days.odd | micros.odd;
    Lanes clock = match_pattern(back.first, "00:00:00", &odd);
    Lanes pairs = lanes_join_digits(clock);
    Lanes hour = pairs & 0xFF, second = shifted_down(pairs, 48);
    Lanes minute = shifted_down(lanes_join_digits(shifted_down(clock, 8)), 16) & 0xFF;
    odd |= if_negative((23 - hour) | (59 - minute) | (59 - second));
    Lanes seconds = times(hour, 3600) + times(minute, 60) + second;
    Lanes in_day = times(seconds, MICROS_PER_SECOND) + micros.value;
    return (Parsed){ wrapping_sum(wrapping_product(days.value, lanes_of(MICROS_PER_DAY)), in_day), odd };
}
