"""Evals and the publish check."""

from config import environment as env

EVAL_CONCURRENCY = env.count("HANDRAIL_EVAL_CONCURRENCY", 2)
CHECK_SECONDS = env.seconds("HANDRAIL_CHECK_SECONDS", 60)
