# Build from the repository's root: docker build -f deploy/Dockerfile -t streamer .

# The full image has a compiler, for a dependency with no wheel for this processor.
FROM python:3.11-bookworm AS build
RUN python -m venv /opt/streamer
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY streamer streamer
RUN /opt/streamer/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home streamer \
    && install -d -o streamer -g streamer /data /var/cache/streamer
COPY --from=build /opt/streamer /opt/streamer
ENV PATH=/opt/streamer/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    NUMBA_CACHE_DIR=/var/cache/streamer \
    STREAMER_DATA=/data \
    STREAMER_HOST=0.0.0.0 \
    STREAMER_PORT=8000
USER 10001
WORKDIR /home/streamer

# Numba keys its cache by processor. The folder stays writable, so that another one compiles its own on starting.
RUN python -c "from streamer.engine.warming import warm_up; warm_up()"

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=180s \
    CMD ["python", "-c", "import os, urllib.request as u; [u.build_opener(u.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"STREAMER_PORT\"]}/{probe}') for probe in ('healthz', 'readyz')]"]
ENTRYPOINT ["streamer"]
CMD ["serve"]
