"""Set the thread limit before any numerical library loads. The peers' processes inherit it."""

import os

for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

from benchmarks.run import main  # noqa: E402

raise SystemExit(main())
