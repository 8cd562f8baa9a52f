"""Setting up the sites that embed the chat."""

import itertools
import secrets
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Conflict, NotFound
from accounts.models import User
from accounts.permissions import require_admin
from chat.widget.models import Member, Session, Site
from storage.text import storable

GRACE = timedelta(hours=24)


@dataclass(frozen=True)
class Choices:
    name: str
    origins: list[str]
    allows_visitors: bool
    accent: str
    scheme: str
    position: str
    language: str
    enabled: bool = True


def new_secret() -> str:
    return f"hws_{secrets.token_urlsafe(32)}"


def live_site(key: str) -> Site:
    if site := Site.objects.filter(key=storable(key), enabled=True).first():
        return site
    raise NotFound("unknown_site", _("No site has this key, or its widget is switched off."))


def get_site(*, key: str, actor: User) -> Site:
    require_admin(actor)
    if site := Site.objects.filter(key=storable(key)).first():
        return site
    raise NotFound("not_found", _("There is no such site."))


def add_site(*, choices: Choices, actor: User) -> Site:
    require_admin(actor)
    # Tools still know a removed site's customers by their ids, so no other site may have those.
    left = Member.objects.filter(site=None, subject__gt="")
    strangers = left.exclude(user__site_url__in=choices.origins)
    plain = Site.objects.filter(plain_ids=True), strangers.filter(user__external_id=F("subject"))
    try:
        with transaction.atomic():
            site = Site.objects.create(
                **asdict(choices),
                slug=_free_slug(choices.name, strangers),
                secret=new_secret(),
                plain_ids=not any(holders.exists() for holders in plain),
            )
            audit.record("site.added", actor, site.slug, **asdict(choices))
    except IntegrityError:
        message = _("Another site was added at the same moment. Please try again.")
        raise Conflict("added_at_once", message) from None
    return site


@transaction.atomic
def change_site(*, site: Site, choices: Choices, actor: User) -> None:
    require_admin(actor)
    changed = {k: value for k, value in asdict(choices).items() if getattr(site, k) != value}
    if not changed:
        return
    if not choices.enabled or set(site.origins) - set(choices.origins):
        _end_sessions(site)
    elif not choices.allows_visitors:
        _end_sessions(site, member__subject="")
    _store(site, **changed)
    audit.record("site.changed", actor, site.slug, **changed)


@transaction.atomic
def replace_secret(*, site: Site, at_once: bool, actor: User) -> None:
    """Unless `at_once`, the old secret works for another day, so that the site can be updated."""
    require_admin(actor)
    former, until = ("", None) if at_once else (site.secret, timezone.now() + GRACE)
    _store(site, secret=new_secret(), former_secret=former, former_secret_until=until)
    if at_once:
        _end_sessions(site, member__subject__gt="")
    audit.record("site.secret_replaced", actor, site.slug, at_once=at_once)


@transaction.atomic
def remove_site(*, site: Site, actor: User) -> None:
    """Its customers and their conversations stay, for staff to read or erase."""
    require_admin(actor)
    _end_sessions(site)
    audit.record("site.removed", actor, site.slug)
    site.delete()


def _store(site: Site, **changes: object) -> None:
    for name, value in changes.items():
        setattr(site, name, value)
    site.save(update_fields=[*changes, "updated_at"])


def _end_sessions(site: Site, **which: str) -> None:
    # After the commit: a session that opens any later finds that the site has changed.
    of_site = Q(member__site=site.pk, **which) | Q(member__site=None)
    transaction.on_commit(lambda: Session.objects.filter(of_site).delete())


def _free_slug(name: str, strangers: QuerySet[Member]) -> str:
    def is_free(slug: str) -> bool:
        named = strangers.filter(user__username__startswith=f"{slug}:")
        return not (Site.objects.filter(slug=slug).exists() or named.exists())

    base = slugify(name)[:20].strip("-_") or "site"
    numbered = (f"{base}-{number}" for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([base], numbered)))
