x-melograph: &melograph
  build: .
  restart: unless-stopped
  init: true
  environment:
    MELOGRAPH_DATABASE_URL: postgresql://melograph@database/melograph
    MELOGRAPH_BROKER_URL: redis://broker/0
    MELOGRAPH_ADMIN_TOKEN: ${MELOGRAPH_ADMIN_TOKEN:-}
    MELOGRAPH_LOG_LEVEL: ${MELOGRAPH_LOG_LEVEL:-info}
    MELOGRAPH_API_PROCESSES:
    MELOGRAPH_MAX_UPLOAD_BYTES:
    MELOGRAPH_MAX_DURATION_SECONDS:
    MELOGRAPH_LEASE_SECONDS:
    # A proxy on the host arrives from the gateway of Docker's network.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12}
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  volumes:
    - data:/data

services:
  api:
    <<: *melograph
    command: melograph serve --workers 0
    ports:
      - ${MELOGRAPH_PUBLISH:-127.0.0.1:8000}:8000
    depends_on:
      database: { condition: service_healthy }
      broker: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 5s
      start_period: 30s

  worker:
    <<: *melograph
    command: melograph worker --concurrency 2
    stop_grace_period: 5m
    depends_on:
      api: { condition: service_healthy }

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: melograph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, melograph]
      interval: 5s
      start_period: 30s

  # Jobs are kept in the database, so the broker needs no volume.
  broker:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  database:
