#!/usr/bin/env python3
"""A Hadoop Streaming mapper: writes each word of its input, a tab and 1."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(word, 1, sep="\t")
