FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/melograph \
    && /opt/melograph/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
RUN useradd --create-home --uid 1000 melograph \
    && install -d -m 700 -o melograph /data
COPY --from=build /opt/melograph /opt/melograph
# numba compiles for the processor that it runs on, so its cache belongs with the data.
ENV PATH=/opt/melograph/bin:$PATH \
    MELOGRAPH_DATA_DIR=/data \
    MELOGRAPH_HOST=0.0.0.0 \
    NUMBA_CACHE_DIR=/data/compiled
USER melograph
WORKDIR /home/melograph
VOLUME /data
EXPOSE 8000
CMD ["melograph", "serve"]
