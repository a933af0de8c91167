#!/usr/bin/env python3
"""A Hadoop Streaming reducer: adds up the counts of each word, whose lines arrive together."""

import sys
from itertools import groupby

pairs = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, group in groupby(pairs, key=lambda pair: pair[0]):
    print(word, sum(int(count) for _, count in group), sep="\t")
