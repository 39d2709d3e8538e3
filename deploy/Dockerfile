# From the repository's root: docker build -f deploy/Dockerfile -t studyshelf .

FROM python:3.14-slim AS build
WORKDIR /source
RUN python -m venv /opt/studyshelf
COPY requirements.txt ./
RUN /opt/studyshelf/bin/pip install --no-cache-dir --requirement requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY portal portal
COPY accounts accounts
COPY resources resources
COPY search search
COPY recommender recommender
COPY templates templates
COPY static static
COPY locale locale
RUN /opt/studyshelf/bin/pip install --no-cache-dir --no-deps .

FROM python:3.14-slim
# For pages of PDFs that do not carry their own Chinese fonts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --system --uid 900 studyshelf && install -d -m 700 -o studyshelf /var/lib/studyshelf /srv/studyshelf
COPY --from=build /opt/studyshelf /opt/studyshelf
ENV PATH=/opt/studyshelf/bin:$PATH STUDYSHELF_HOME=/var/lib/studyshelf
USER studyshelf
VOLUME /var/lib/studyshelf
EXPOSE 8000
ENTRYPOINT ["studyshelf"]
CMD ["serve", "--host", "0.0.0.0"]
