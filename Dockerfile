FROM python:3.13-slim AS build
WORKDIR /src
RUN python -m venv /opt/scorecards
# The pinned dependencies come first, so that a change of code reuses their layer.
COPY requirements/run.txt requirements/
RUN /opt/scorecards/bin/pip install --no-cache-dir --requirement requirements/run.txt
COPY pyproject.toml README.md ./
COPY examples examples
COPY service service
RUN /opt/scorecards/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
COPY --from=build /opt/scorecards /opt/scorecards
# Matplotlib caches its list of fonts, and only /tmp is writable.
ENV PATH=/opt/scorecards/bin:$PATH MPLCONFIGDIR=/tmp/matplotlib
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["scorecards", "serve", "--host", "0.0.0.0", "--port", "8000"]
