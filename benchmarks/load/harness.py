"""What the trials share: bodies, a client, and a watch on the server."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx
import numpy as np
import polars as pl
import psutil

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


def report(line, met):
    print("ok    " if met else "MISSED", line, flush=True)
    return met
