# GITHUB_TOKEN=... docker compose up, then open http://127.0.0.1:8000/
# Variables may also go in a .env file beside this one.

x-sigtrack: &sigtrack
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://sigtrack:${POSTGRES_PASSWORD:-sigtrack}@postgres/sigtrack
    REDIS_URL: redis://redis:6379/0
    # Empty means no token, which leaves the git sources working.
    GITHUB_TOKEN: ${GITHUB_TOKEN:-}
    SIGTRACK_LOG_FORMAT: ${SIGTRACK_LOG_FORMAT:-json}
    # These are passed on if they are set. A file that one names must be mounted below.
    GITHUB_API_URL:
    GITHUB_APP_ID:
    GITHUB_APP_INSTALLATION_ID:
    GITHUB_APP_KEY_FILE:
    GITHUB_OAUTH_CLIENT_ID:
    GITHUB_OAUTH_CLIENT_SECRET:
    GITHUB_WEB_URL:
    SIGTRACK_ALLOWED_HOSTS:
    SIGTRACK_COMMUNITY_GIT:
    SIGTRACK_TESTGRID_API_URL:
    SIGTRACK_TESTGRID_URL:
    SIGTRACK_WEBSITE_GIT:
    SIGTRACK_CONFIG:
    SIGTRACK_EDITORS:
    SIGTRACK_ENHANCEMENTS_GIT:
    SIGTRACK_ENHANCEMENTS_REPO:
    SIGTRACK_PRIVATE:
    SIGTRACK_READ_TOKEN:
    SIGTRACK_RELEASE_GIT:
    SIGTRACK_RELEASE_REPO:
    SIGTRACK_SUBPROJECTS:
    SIGTRACK_REPOS:
    SIGTRACK_SECRET_KEY:
    SIGTRACK_SIGS:
    SIGTRACK_SLACK_WEBHOOK:
    SIGTRACK_URL:
    SIGTRACK_WEBSITE_REPO:
  volumes:
    - data:/data

services:
  migrate:
    <<: *sigtrack
    command: sigtrack migrate --no-input
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *sigtrack
    command: sigtrack up --host 0.0.0.0 --port 8000
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    depends_on:
      migrate: {condition: service_completed_successfully}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/healthz")
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *sigtrack
    command: sigtrack worker
    stop_grace_period: 60s
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
    healthcheck:
      test: celery --broker "$$REDIS_URL" inspect ping --timeout 10 --destination "celery@$$(hostname)"
      interval: 60s
      timeout: 20s
      start_period: 60s

  beat:
    <<: *sigtrack
    command: sigtrack beat
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      test: find "$$SIGTRACK_DATA_DIR/beat-tick" -mmin -1 | grep -q .
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: sigtrack
      # No port is published. The password goes into a URL, so keep it to letters and digits.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-sigtrack}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that first sets up the volume listens only on its socket.
      test: pg_isready --host 127.0.0.1 --username sigtrack
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # Nothing here needs keeping: cursors and due times live in PostgreSQL.
    command: [redis-server, --save, ""]
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  data:
  postgres:
