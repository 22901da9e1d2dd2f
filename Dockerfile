FROM python:3.13-slim AS build
RUN python -m venv /opt/sigtrack
WORKDIR /source
# Apart from the code, so that a change to the code keeps this layer.
COPY requirements.txt .
RUN /opt/sigtrack/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/sigtrack/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 sigtrack \
    && install -d -o sigtrack -g sigtrack /data
COPY --from=build /opt/sigtrack /opt/sigtrack
ENV PATH=/opt/sigtrack/bin:$PATH PYTHONUNBUFFERED=1 SIGTRACK_DATA_DIR=/data
# By number, so that Kubernetes' runAsNonRoot can check it.
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["sigtrack", "up", "--host", "0.0.0.0"]
