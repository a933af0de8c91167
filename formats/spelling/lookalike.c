#include "formats/spelling/lookalike.h"

#include "formats/spelling/number.h"

#define LONGEST_PLACEHOLDER 9
#define LONGEST_UNIT 3

bool is_placeholder(Word word)
{
    static const char *const errors[] = {
        "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"
    };
    static const char *const marks[] = { ".", "-", ":", "?", "*", "/", "–", "—", "…" };
    if (!word.length || word.length > LONGEST_PLACEHOLDER || is_alphanumeric(*word.text))
        return false;
    if (!word_take_any(&word, errors, COUNT_OF(errors)))
        while (word_take_any(&word, marks, COUNT_OF(marks))) {
        }
    return !word.length;
}

static bool take_ornaments(Word *word)
{
    static const char *const ornaments[] = { " ", "\u00A0", "(", ")",  "-", "+", "<",  ">",  "%", "$",
                                             "€", "£",      "¥", "￥", "₩", "₹", "元", "円", "원" };
    size_t length = word->length;
    while (word->length && !is_alphanumeric(*word->text) &&
           word_take_any(word, ornaments, COUNT_OF(ornaments))) {
    }
    return word->length < length;
}

bool is_amount(Word word)
{
    bool has_ornament = take_ornaments(&word);
    Word digits = { word.text, 0 };
    while (digits.length < word.length &&
           (is_digit(word.text[digits.length]) || word.text[digits.length] == '.' ||
            word.text[digits.length] == ','))
        digits.length++;
    if (!digits.length)
        return false;
    Word unit = word_from(word, digits.length);
    has_ornament |= take_ornaments(&unit);
    if (unit.length > LONGEST_UNIT || (unit.length && unit.text[-1] != ' '))
        return false;
    for (size_t i = 0; i < unit.length; i++)
        if (!is_letter(unit.text[i]))
            return false;
    return has_ornament && looks_like_number(digits);
}
