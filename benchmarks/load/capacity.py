"""A crowd, requests past each limit, and the memory that one request takes."""

import gzip
import json
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import polars as pl

from benchmarks.load.harness import (
    CLASSIFY,
    CLIENT,
    MIB,
    MILLION,
    SMALL,
    post,
    predictions,
    report,
    watching,
    written,
)
from tests.servers import running_server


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
