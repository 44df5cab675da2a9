"""Try every bundled lesson's claims on 20 samples that were not used in writing it.

python -m validation.lessons
"""

import sys

from irt_explorer.lessons.checking import trials
from irt_explorer.lessons.library import bundled_lessons

SEEDS = range(1001, 1021)
"""The lessons were written with seeds below 1000."""


def main() -> int:
    passed = True
    for lesson in bundled_lessons().values():
        tried = trials(lesson, SEEDS)
        passed &= all(trial.passed for trial in tried)
        counts = ", ".join(str(trial.n_right) for trial in tried)
        print(f"{lesson.file}: right in {counts} of {len(SEEDS)}", flush=True)
        for trial in tried:
            for fault, seeds in trial.failures.items():
                print(f"  {trial.key}, seeds {seeds}: {fault}", flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
