"""Does the service stay up? A real server on loopback, under a crowd and past each limit.

`make load` prints the figures, and fails if one misses its target.
"""

import gzip
import io
import json
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import repeat

import httpx
import numpy as np
import polars as pl
import psutil

from tests.servers import running_server

MILLION = 1_000_000
MIB = 2**20
CLASSIFY = "/v1/classification"
SMALL = {"actual": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}
CLIENT = httpx.Client(timeout=300)


@dataclass
class Watch:
    peak_gb: float = 0
    health_seconds: list = field(default_factory=list)
    small_seconds: list = field(default_factory=list)


@contextmanager
def watching(server):
    """Sample the server's memory, its health check and a small request while the block runs."""
    watch, done = Watch(), threading.Event()
    process = psutil.Process(server.process.pid)

    def sample_memory():
        while not done.wait(0.005):
            watch.peak_gb = max(watch.peak_gb, process.memory_info().rss / 1e9)

    def sample(seconds, method, path, body):
        while not seconds or not done.wait(0.05):
            began = time.perf_counter()
            CLIENT.request(method, server.url + path, json=body).raise_for_status()
            seconds.append(time.perf_counter() - began)

    with ThreadPoolExecutor() as pool:
        samplers = [
            pool.submit(sample_memory),
            pool.submit(sample, watch.health_seconds, "GET", "/healthz", None),
            pool.submit(sample, watch.small_seconds, "POST", CLASSIFY, SMALL),
        ]
        try:
            yield watch
        finally:
            done.set()
        for sampler in samplers:
            sampler.result()


def post(server, route, body):
    headers = {}
    if isinstance(body, bytes):
        # As a file, since httpx copies what is left of a `bytes` body after every write.
        body, headers = io.BytesIO(body), {"Content-Length": str(len(body))}
    began = time.perf_counter()
    response = CLIENT.post(server.url + route, content=body, headers=headers)
    return response, time.perf_counter() - began


def predictions(rows):
    random = np.random.default_rng(0)
    score = random.random(rows)
    return pl.DataFrame({"actual": (random.random(rows) < score).astype(np.int64), "score": score})


def written(frame, form, **options):
    sink = io.BytesIO()
    getattr(frame, f"write_{form}")(sink, **options)
    return sink.getvalue()


def crowd():
    body = written(predictions(MILLION), "csv")
    with running_server() as server, watching(server) as watch, ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda _: post(server, CLASSIFY, body), range(20)))
    statuses = Counter(response.status_code for response, _ in answers)
    slowest_health = max(watch.health_seconds)
    return report(
        f"20 at once, each a million rows of CSV ({len(body) / 1e6:.0f} MB): {dict(statuses)} in "
        f"{max(seconds for _, seconds in answers):.1f} s, peak {watch.peak_gb:.2f} GB, "
        f"/healthz at worst {slowest_health:.3f} s, a small request "
        f"{statistics.median(watch.small_seconds):.3f} s (at worst {max(watch.small_seconds):.3f})",
        statuses.keys() <= {200, 503} and watch.peak_gb < 1.5 and slowest_health < 0.5,
    )


def over_limit_requests():
    """(name, route, body). Each is built only when its turn comes."""
    header, mebibyte = b"actual,score\n", b"1,0.125\n" * (MIB // 8)
    yield "a 600 MiB body", CLASSIFY, header + mebibyte * 600
    yield "a 600 MiB chunked body", CLASSIFY, repeat(mebibyte, 600)
    yield "70 MiB of JSON", CLASSIFY, b'{"actual": [' + b"1," * (35 * MIB) + b"1]}"
    yield "gzip of 4 GiB", CLASSIFY, gzip.compress(header) + gzip.compress(mebibyte * 16) * 256
    yield "25 million rows of CSV", CLASSIFY, header + b"1,1\n" * (25 * MILLION)
    yield "125 million rows of CSV", CLASSIFY, header + b"1,1\n" * (125 * MILLION)
    ones = pl.repeat(1, 100 * MILLION, dtype=pl.Int8)
    huge = pl.select(actual=ones, score=ones)
    yield "Parquet of 100 million rows", CLASSIFY, written(huge, "parquet")
    yield "Arrow of 100 million rows", CLASSIFY, written(huge, "ipc", compression="zstd")
    stream = written(huge, "ipc_stream", compression="zstd")
    yield "an Arrow stream of as many", CLASSIFY, stream
    names = ",".join(f"c{i}" for i in range(100_000))
    yield "100,000 columns", CLASSIFY, f"actual,score,{names}\n1,1,{names}\n"
    yield "JSON nested a million deep", CLASSIFY, b'{"actual":' + b"[" * MILLION
    ids = pl.format("id{}", pl.int_range(MILLION))
    distinct = written(predictions(MILLION).with_columns(id=ids), "csv")
    yield "a million labels", f"{CLASSIFY}?actual=id&predicted=id", distinct
    yield "a million segments", f"{CLASSIFY}?by=id", distinct
    yield "a million classes to split", "/v1/splits?target=id", distinct
    yield "a million resamples", f"{CLASSIFY}?resamples={MILLION}", distinct
    yield "100 folds of a million rows", "/v1/trees?target=actual&folds=100&ccp_alpha=cv", distinct
    yield "a million folds", f"/v1/trees?target=actual&folds={MILLION}", distinct
    century = {"table": {"actual": [1, 0], "score": [1, 0], "t": ["1925-01-01", "2025-01-01"]}}
    yield "a century in minutes", f"{CLASSIFY}?time=t&window=1m", json.dumps(century)


def past_the_limits():
    met = []
    with running_server() as server:
        for name, route, body in over_limit_requests():
            with watching(server) as watch:
                response, seconds = post(server, route, body)
            following = post(server, CLASSIFY, json.dumps(SMALL))[0].status_code
            line = f"{name}: {response.status_code} in {seconds:.2f} s, peak {watch.peak_gb:.2f} GB"
            good = response.is_client_error and seconds < 3 and watch.peak_gb < 1.5
            met.append(report(f"{line}, then {following}", good and following == 200))
    return all(met)


def memory_per_request():
    """The figures by which to size a server. Each request has a new one to itself."""
    million = predictions(MILLION)
    bodies = {
        "4 rows": (json.dumps(SMALL), None),
        "1 million rows of JSON": (json.dumps(million.to_dict(as_series=False)), None),
        "1 million rows of CSV": (written(million, "csv"), None),
        "1 million rows of Parquet": (written(million, "parquet"), None),
        "1 million rows of Arrow": (written(million, "ipc"), None),
        "10 million rows of CSV": (written(predictions(10 * MILLION), "csv"), None),
        "10 million rows of Arrow": (written(predictions(10 * MILLION), "ipc"), 1.2),
    }
    met = []
    for name, (body, target_gb) in bodies.items():
        with running_server() as server, watching(server) as watch:
            response, seconds = post(server, CLASSIFY, body)
        good = response.is_success and (target_gb is None or watch.peak_gb < target_gb)
        met.append(report(f"{name}: {seconds:.2f} s, peak {watch.peak_gb:.2f} GB", good))
    return all(met)


def first_answer():
    began = time.perf_counter()
    with running_server() as server:
        CLIENT.post(server.url + CLASSIFY, json=SMALL).raise_for_status()
        seconds = time.perf_counter() - began
    return report(f"from starting to the first scorecard: {seconds:.2f} s", seconds < 2)


def report(line, met):
    print("ok    " if met else "MISSED", line, flush=True)
    return met


if __name__ == "__main__":
    trials = [first_answer, crowd, past_the_limits, memory_per_request]
    chosen = [trial for trial in trials if trial.__name__ in sys.argv or len(sys.argv) == 1]
    outcomes = [trial() for trial in chosen]
    sys.exit(0 if outcomes and all(outcomes) else 1)
