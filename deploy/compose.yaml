# A team for one repository, on one machine. docs/guides/team.md says how to start it.
name: volks

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      OWNER_UID: ${OWNER_UID:-1000}
  restart: unless-stopped
  shm_size: 256m
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  redis:
    image: redis:7.4
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?choose one, such as the output of openssl rand -hex 32}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: redis-cli ping | grep PONG
      interval: 5s
      start_period: 1m
    volumes:
      - redis:/data

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose one, such as the output of openssl rand -hex 32}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    healthcheck:
      test: wget --quiet --spider http://127.0.0.1:7474
      interval: 10s
      start_period: 2m
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data

  # Ray's head and `volks up`, which must be on a node of the cluster. It hands its settings to the workers.
  head:
    <<: *node
    command: [head]
    working_dir: ${REPOSITORY:?give the absolute path of the repository to serve}
    environment:
      RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?choose one, such as the output of openssl rand -hex 32}
      VOLKS_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379
      VOLKS_NEO4J_URL: bolt://neo4j:7687
      VOLKS_NEO4J_PASSWORD: ${NEO4J_PASSWORD:?}
      VOLKS_METRICS_HOST: 0.0.0.0
      VOLKS_METRICS_PORT: "9464"
      VOLKS_MODEL:
      VOLKS_MODEL_URL:
      VOLKS_MODEL_KEY:
    depends_on:
      redis: {condition: service_healthy}
      neo4j: {condition: service_healthy}
    stop_grace_period: 5m
    ports:
      - 127.0.0.1:9464:9464
    volumes:
      - ${REPOSITORY:?}:${REPOSITORY:?}
      - runs:/var/lib/volks

  worker:
    <<: *node
    command: [worker, "head:6379"]
    environment:
      RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?}
    depends_on: [head]
    deploy:
      replicas: 2

volumes:
  redis:
  neo4j:
  runs:
