FROM python:3.11-slim AS build
RUN python -m venv /opt/handrail
COPY requirements/base.txt /tmp/base.txt
RUN /opt/handrail/bin/pip install --no-cache-dir --requirement /tmp/base.txt
COPY . /src
RUN /opt/handrail/bin/pip install --no-cache-dir --no-deps /src

FROM python:3.11-slim
COPY --from=build /opt/handrail /opt/handrail
RUN useradd --create-home handrail && install -d -o handrail /data /app
ENV PATH=/opt/handrail/bin:$PATH HANDRAIL_DATA_DIR=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
USER handrail
# Tool modules in this folder can be listed in HANDRAIL_TOOLS.
WORKDIR /app
EXPOSE 8000
ENTRYPOINT ["handrail"]
CMD ["serve", "--host", "0.0.0.0"]
