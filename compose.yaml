# Two hubs on PostgreSQL, with Redis and workers. See docs/containers.md.
name: crawlerhub

x-crawlerhub: &crawlerhub
  build: .
  init: true # It reaps the processes that a worker leaves behind.
  restart: unless-stopped
  stop_grace_period: 60s # A worker reports its pages and hands back the rest.
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  env_file:
    - {path: secrets.env, required: false}

x-environment: &environment
  CRAWLERHUB_WORKER_TOKEN: ${CRAWLERHUB_WORKER_TOKEN:?see docs/containers.md}
  REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379/0

x-hub: &hub
  <<: *crawlerhub
  command: [crawlerhub, serve, --host, 0.0.0.0, --port, "8700", --workers, "0"]
  environment:
    <<: *environment
    CRAWLERHUB_TOKEN: ${CRAWLERHUB_TOKEN:?see docs/containers.md}
    CRAWLERHUB_DB: postgresql://crawlerhub:${POSTGRES_PASSWORD}@postgres:5432/crawlerhub
  volumes:
    - rules:/srv/crawlerhub/rules
    - outputs:/srv/crawlerhub/outputs
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - >-
        from http.client import HTTPConnection;
        hub = HTTPConnection("127.0.0.1:8700");
        hub.request("GET", "/healthz");
        raise SystemExit(hub.getresponse().status != 200)
    interval: 10s
    timeout: 8s
    start_period: 5m # An upgrade migrates the database first.

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 256mb
    environment:
      POSTGRES_USER: crawlerhub
      POSTGRES_DB: crawlerhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/containers.md}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # While the image creates the database, it listens on its socket but not yet on TCP.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, crawlerhub]
      interval: 5s
      start_period: 5m

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --bind, 0.0.0.0, --port, "6379", --appendonly, "yes", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/containers.md}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      start_period: 1m

  hub-1:
    <<: *hub
    hostname: hub-1
    ports: ["127.0.0.1:8700:8700"]

  hub-2:
    <<: *hub
    hostname: hub-2
    ports: ["127.0.0.1:8701:8700"]

  worker:
    <<: *crawlerhub
    command: [crawlerhub, worker]
    environment:
      <<: *environment
      CRAWLERHUB_URL: http://hub-1:8700,http://hub-2:8700
    volumes:
      - outputs:/srv/crawlerhub/outputs # for downloads
    depends_on:
      hub-1: {condition: service_healthy}
      hub-2: {condition: service_healthy}
    deploy:
      replicas: ${WORKERS:-2}

volumes:
  postgres:
  redis:
  rules:
  outputs:
