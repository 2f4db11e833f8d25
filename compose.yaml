# Put POSTGRES_PASSWORD, and any PRGATE_* settings, in a file named .env. Use letters and digits: it goes into a URL.
x-logging: &logging
  driver: local
  options: {max-size: 20m, max-file: "5"}

services:
  prgate:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      PRGATE_DATABASE_URL: postgresql://prgate:${POSTGRES_PASSWORD:?set it in .env}@postgres/prgate
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    depends_on:
      postgres: {condition: service_healthy}
    # bubblewrap makes namespaces and mounts its own /proc, which Docker's defaults refuse. It needs no capability.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
      - no-new-privileges=true
    cap_drop: [ALL]
    stop_grace_period: 40s
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
      start_period: 30s
    logging: *logging

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=prgate]
      interval: 2s
      retries: 30
    logging: *logging

volumes:
  data:
  postgres:
