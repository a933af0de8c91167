#!/usr/bin/env python3
"""Runs the process tests in tests/cli against $MRSQL, or ./mrsql."""

import argparse
import sys
import unittest
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "cli"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default every test_*.py")
    parser.add_argument("-k", dest="word", help="only the tests whose name holds this word")
    parser.add_argument("-v", "--verbose", action="store_true")
    arguments = parser.parse_args()

    sys.path.insert(0, str(FOLDER))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{arguments.word or ''}*"]
    files = arguments.files or sorted(FOLDER.glob("test_*.py"))
    suite = loader.loadTestsFromNames([path.stem for path in files])
    result = unittest.TextTestRunner(verbosity=1 + arguments.verbose).run(suite)

    failed = len({getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors})
    skipped = len(result.skipped)
    print(f"cli: {result.testsRun - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return not (result.wasSuccessful() and result.testsRun)


if __name__ == "__main__":
    sys.exit(main())
