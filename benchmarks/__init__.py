"""Timings, each beside a baseline in the same run, and measures of accuracy.

`python -m benchmarks.NAME` runs one, and `python -m benchmarks` runs them all. None needs an argument.
With FIREMAP_BENCHMARK_TINY=1 they run at a size that shows only that they work.
"""

import pkgutil

NOT_BENCHMARKS = ("__main__", "common")


def names() -> list[str]:
    modules = pkgutil.iter_modules(__path__)
    return [module.name for module in modules if not module.ispkg and module.name not in NOT_BENCHMARKS]
