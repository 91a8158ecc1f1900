"""A crowd, requests past each limit, and the memory that one request takes."""

import gzip
import json
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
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


def requests_at(limits):
    """(name, route, body) of the requests that take the most memory within `limits`."""
    random, cells = np.random.default_rng(0), int(limits["max_cells"])

    def table(rows, **more):
        columns = {name: random.integers(1, values, size=rows) for name, values in more.items()}
        return predictions(rows).with_columns(**columns)

    yield (
        "the most rows",
        f"{CLASSIFY}?include=curves",
        written(table(int(limits["max_rows"])), "csv"),
    )
    rows = cells // 4
    body = written(table(rows, old=10**6, shop=100), "csv")
    options = "by=shop&categorical=shop&baseline_score=old&include=curves"
    yield "segments and a baseline", f"{CLASSIFY}?{options}", body
    body = written(table(int(limits["max_listed_rows"])), "csv")
    yield "each row's error", "/v1/regression?predicted=score&include=rows", body
    body = written(table(cells // 20, **{f"x{i}": 10**6 for i in range(18)}), "csv")
    yield "a tree", "/v1/trees?target=actual", body


def compose_file():
    """Its memory must hold two requests at its limits, and all the bodies that may wait."""
    text = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    limits = {name.lower(): value for name, value in re.findall(r"SCORECARDS_(\w+): (\d+)", text)}
    memory = int(re.findall(r"mem_limit: (\d+)g", text)[0]) * 1024 * MIB
    # Left at its default, or a slow machine would turn one of the two uploads away.
    slow_uploads = int(limits.pop("max_body_bytes"))
    most_gb = (memory - slow_uploads - (128 + 256) * MIB) / 1e9
    met = []
    for name, route, body in requests_at(limits):
        with (
            running_server(**limits) as server,
            watching(server) as watch,
            ThreadPoolExecutor(2) as pool,
        ):
            answers = [pool.submit(post, server, route, body) for _ in range(2)]
            statuses = [answer.result()[0].status_code for answer in answers]
        line = (
            f"twice {name}, at the compose file's limits: {statuses}, peak {watch.peak_gb:.2f} GB"
        )
        met.append(
            report(f"{line} of {most_gb:.2f}", statuses == [200] * 2 and watch.peak_gb < most_gb)
        )
    return all(met)


def first_answer():
    began = time.perf_counter()
    with running_server() as server:
        CLIENT.post(server.url + CLASSIFY, json=SMALL).raise_for_status()
        seconds = time.perf_counter() - began
    return report(f"from starting to the first scorecard: {seconds:.2f} s", seconds < 2)
