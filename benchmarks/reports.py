"""The size of reports and the CPU time to write them: `python -m benchmarks.reports`."""

import time
import timeit
from functools import partial

from scorecards.reports import render
from tests.reports import samples, test_size

CASES = {
    "churn example, every section": samples.churn,
    "10,000 segments": test_size.segments,
    "10,000 windows": test_size.windows,
    "10,000 classes": test_size.classes,
    "9,999 tree nodes": test_size.nodes,
    "10,000 drift columns": test_size.columns,
}

for name, make in CASES.items():
    result = make()
    for format in ("html", "markdown"):
        write = partial(render, result, format)
        size, best = (
            len(write().encode()),
            min(timeit.repeat(write, timer=time.process_time, number=1, repeat=3)),
        )
        print(f"{name:30} {format:9} {size / 1000:5.0f} KB {best * 1000:6.0f} ms")
