FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv
COPY .ci/install-gitleaks /src/
RUN mkdir -p /opt/bin && /src/install-gitleaks /opt/bin
# semgrep pins libraries that clash with prgate's, so it has an environment of its own.
RUN python3 -m venv /opt/semgrep && /opt/semgrep/bin/pip install --no-cache-dir semgrep==1.190.0
COPY requirements.txt /src/
RUN python3 -m venv /opt/prgate && /opt/prgate/bin/pip install --no-cache-dir -r /src/requirements.txt
COPY . /src/
RUN /opt/prgate/bin/pip install --no-cache-dir --no-deps /src \
 && ln -s /opt/semgrep/bin/semgrep /opt/prgate/bin/prgate /opt/bin/

FROM debian:bookworm-slim
# Python and Node.js are here for the suites too. Add the other toolchains that yours need.
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
    bubblewrap ca-certificates git make nodejs npm python-is-python3 python3 python3-venv tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home prgate \
 && install -d -o prgate -m 700 /data
COPY --from=build /opt /opt
ENV PATH=/opt/bin:/usr/local/bin:/usr/bin:/bin PRGATE_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "prgate"]
CMD ["serve", "--host", "0.0.0.0"]
