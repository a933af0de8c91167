"""Keywords serve as column names wherever the grammar can tell."""

import re

from harness import ROOT, MrsqlTest

RESERVED = set("ALL AND AS CASE DISTINCT ELSE FALSE FOR FROM NOT NULL ON OR SELECT THEN TRUE USING WHEN WHERE".split())
PHRASES = re.findall(r'\{ "([A-Z_ ]+)"', (ROOT / "grammar/keywords.c").read_text())


class KeywordTest(MrsqlTest):
    def test_the_table_is_in_order_for_its_binary_search(self):
        self.assertEqual(PHRASES, sorted(PHRASES, key=str.lower))

    def test_all_but_the_reserved_words_are_names(self):
        words = sorted({word for phrase in PHRASES for word in phrase.split()} - RESERVED)
        query = ("SELECT {0}, ({0} + 1), sum({0}) FROM (SELECT 1 AS {0}) WHERE ({0} = 1 OR {0} IN (2)) "
                 "GROUP BY {0} ORDER BY {0} DESC;\n")
        self.assertEqual(self.query("".join(map(query.format, words))), "1\t2\t1\n" * len(words))
