import sys
from pathlib import Path

from gpucheck import card, toolkit
from gpucheck.bench import Bench, CheckError

PARTS = {"toolkit": toolkit.check, "card": card.check}

if __name__ == "__main__":
    bench = Bench(Path(sys.argv[2]))
    try:
        PARTS[sys.argv[1]](bench)
    except CheckError as error:
        sys.exit(f"tools/check-gpu: {error}")
    sys.exit(f"tools/check-gpu: {bench.failures} checks failed" if bench.failures else 0)
