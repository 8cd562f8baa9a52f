from django.apps import AppConfig


class HandrailConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        import config.celery  # noqa: F401  Any command may queue a call.
