"""Prometheus metrics. They are served on a port of their own, and only when the operator names one."""

from prometheus_client import Counter, Gauge, Histogram

DELIVERIES = Counter("prgate_deliveries", "Webhook deliveries, by the status of the answer.", ["status"])
JOBS = Counter("prgate_jobs", "Jobs run, by kind and result.", ["kind", "result"])
JOB_SECONDS = Histogram(
    "prgate_job_seconds", "Time that a job took.", ["kind"], buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300, 1800)
)
VERDICTS = Counter("prgate_verdicts", "Verdicts recorded.", ["gate", "outcome"])
BACKLOG = Gauge("prgate_backlog", "Jobs that are running or ready to run, on all machines.", ["queue"])
