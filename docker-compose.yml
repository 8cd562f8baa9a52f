# Copy .env.example to .env and fill it in, then: docker compose up --detach --build
x-handrail: &handrail
  build: .
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgresql://handrail:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/handrail
    REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis/0
    HANDRAIL_SECRET_KEY: ${HANDRAIL_SECRET_KEY:?set HANDRAIL_SECRET_KEY in .env}
  volumes:
    - ./site-tools:/app:ro
    - models:/data

services:
  web:
    <<: *handrail
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 8s
      start_period: 60s

  worker:
    <<: *handrail
    command: [worker]
    # Longer than a call's deadline, so that a running write can finish.
    stop_grace_period: 60s
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, handrail, worker, --check]
      interval: 30s
      timeout: 20s
      start_period: 30s

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: handrail
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, handrail]
      interval: 5s
      start_period: 30s

  # Redis carries only hints, which the database can replace, so it saves nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  models:
  postgres:
