FROM python:3.11-slim-bookworm AS build

# Every extra but `render`, which needs a browser.
ARG EXTRAS=article,ical,mongodb,notify,parquet,pdf,postgres,xlsx
WORKDIR /source
COPY pyproject.toml setup.py requirements.txt README.md LICENSE ./
COPY crawlerhub crawlerhub
COPY rules rules
RUN python -m venv /opt/crawlerhub \
    && /opt/crawlerhub/bin/pip install --no-cache-dir --constraint requirements.txt ".[$EXTRAS]"

FROM python:3.11-slim-bookworm

COPY --from=build /opt/crawlerhub /opt/crawlerhub
ENV PATH=/opt/crawlerhub/bin:$PATH
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home --home-dir /srv/crawlerhub crawlerhub \
    && install -d -o crawlerhub -g crawlerhub /srv/crawlerhub/rules /srv/crawlerhub/outputs
USER 10001:10001
WORKDIR /srv/crawlerhub
EXPOSE 8700
CMD ["crawlerhub", "serve", "--host", "0.0.0.0"]
