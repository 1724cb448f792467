# One image for the head and the workers. From the project's root: docker build --file deploy/Dockerfile --tag volks .
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/requirements.lock /source
COPY deploy/volks-node /usr/local/bin/

# Git works only in a repository that this user owns.
ARG OWNER_UID=1000
RUN useradd --create-home --no-log-init --uid "$OWNER_UID" volks \
    && install --directory --owner volks /var/lib/volks
USER $OWNER_UID
ENV HOME=/home/volks VOLKS_HOME=/var/lib/volks
WORKDIR /home/volks

ENTRYPOINT ["tini", "--", "volks-node"]
