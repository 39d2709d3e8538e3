# Two web hosts and two worker hosts on PostgreSQL, Redis and one volume of files, behind nginx. See docs/deployment.md.
name: studyshelf

x-portal: &portal
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://studyshelf:${DATABASE_PASSWORD:?Set it in deploy/.env}@database/studyshelf
    REDIS_URL: redis://redis:6379/0
    STORAGE_URL: file:///srv/studyshelf
    STUDYSHELF_URL: ${STUDYSHELF_URL:?Set it in deploy/.env}
    STUDYSHELF_SECRET_KEY: ${STUDYSHELF_SECRET_KEY:?Set it in deploy/.env}
    STUDYSHELF_TIME_ZONE: ${STUDYSHELF_TIME_ZONE:-UTC}
    STUDYSHELF_PROXIES: 172.29.0.10
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_started }

x-web: &web
  <<: *portal
  command: [serve, --only, web, --host, 0.0.0.0]
  healthcheck:
    test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
    start_period: 15m # a new host first builds its index

services:
  web-1:
    <<: *web
    volumes: [web-1:/var/lib/studyshelf, files:/srv/studyshelf]
    networks: { default: { ipv4_address: 172.29.0.11 } }

  web-2:
    <<: *web
    volumes: [web-2:/var/lib/studyshelf, files:/srv/studyshelf]
    networks: { default: { ipv4_address: 172.29.0.12 } }

  workers:
    <<: *portal
    command: [serve, --only, workers]
    volumes: [files:/srv/studyshelf]
    deploy: { replicas: 2 }

  nginx:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    networks: { default: { ipv4_address: 172.29.0.10 } }
    configs: [{ source: hosts, target: /etc/nginx/studyshelf/hosts.conf }]
    volumes:
      - ./nginx/studyshelf.conf:/etc/nginx/conf.d/default.conf:ro
      - ./nginx/address.conf:/etc/nginx/studyshelf/address.conf:ro
      - ${CERTIFICATE:?Set it in deploy/.env}:/etc/nginx/studyshelf/certificate.pem:ro
      - ${CERTIFICATE_KEY:?Set it in deploy/.env}:/etc/nginx/studyshelf/key.pem:ro

  database:
    image: postgres:15
    restart: unless-stopped
    shm_size: 1g
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: studyshelf
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, studyshelf]
      interval: 2s
      start_period: 1m

  # It holds nothing that must be kept.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

configs:
  hosts:
    content: |
      server 172.29.0.11:8000;
      server 172.29.0.12:8000;

# Fixed addresses: nginx looks a name up only when it starts, and the web hosts believe only nginx's headers.
networks:
  default:
    ipam:
      config: [{ subnet: 172.29.0.0/24, ip_range: 172.29.0.128/25 }]

volumes:
  database:
  files:
  web-1:
  web-2:
