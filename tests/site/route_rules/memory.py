import uuid

from tests.site.route_rules import USERS

RULES = {
    "GET api/v1/memories/": USERS,
    "POST api/v1/memories/forget/": USERS,
    "POST api/v1/memories/<memory_id>/forget/": set(),  # It is nobody's.
}
VALUES = {"memory_id": uuid.uuid4()}
