"""python -m benchmarks [PART ...] [--only TEXT]: prints Markdown tables."""

import argparse
import os
import tempfile
import warnings
from importlib import import_module
from pathlib import Path

PARTS = ("peers", "accuracy", "mistakes", "campaign", "scaling", "limits")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--only", default="", help="a regular expression for the names of the rows to run")
    args = parser.parse_args()
    os.environ.update(TQDM_DISABLE="1", MPLBACKEND="Agg")
    warnings.simplefilter("ignore")
    for part in args.parts:
        with tempfile.TemporaryDirectory() as scratch:
            for number, row in enumerate(import_module(f"benchmarks.{part}").rows(Path(scratch), args.only)):
                if not number:
                    print(f"\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
                print(f"| {' | '.join(map(str, row.values()))} |", flush=True)
