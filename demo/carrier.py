"""The made-up carrier's outage switch. It is in the database, so that every worker sees it."""

from demo.models import CarrierOutage

NAME = "Sample Post"


def is_down() -> bool:
    return CarrierOutage.objects.filter(carrier=NAME).exists()


def set_down(down: bool) -> None:
    if down:
        CarrierOutage.objects.get_or_create(carrier=NAME)
    else:
        CarrierOutage.objects.filter(carrier=NAME).delete()
