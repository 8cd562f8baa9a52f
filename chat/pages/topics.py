from dataclasses import dataclass

from accounts.models import User
from tools.catalog_store import current_catalog
from tools.wording import humanize, translated


@dataclass(frozen=True)
class Topic:
    """A scene as a customer sees it."""

    name: str
    title: str
    description: str
    examples: list[str]


def topics_for(user: User) -> dict[str, Topic]:
    return {
        scene.name: Topic(
            name=scene.name,
            title=translated(scene.title) or humanize(scene.name),
            description=translated(scene.description),
            examples=[translated(example) for example in scene.examples],
        )
        for scene in current_catalog().scenes_for(user.role)
    }
