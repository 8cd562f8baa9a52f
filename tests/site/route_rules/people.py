import json

from tests.site.route_rules import ADMINS, ANYONE, USERS

PERSON = "console/people/<person_id>/"
RULES = {
    "GET account/": USERS,
    "GET password/": ANYONE,
    "GET password/<secret>/": set(),  # The secret is a guess.
    "GET invitation/<secret>/": set(),
    "POST oidc/start/": set(),  # No provider is set.
    "GET oidc/callback/": set(),
    "GET api/v1/me/export/": USERS,
    "GET console/people/": ADMINS,
    f"GET {PERSON}": ADMINS,
    f"POST {PERSON}access/": ADMINS,
    f"POST {PERSON}reset-link/": ADMINS,
    f"POST {PERSON}export/": ADMINS,
    f"POST {PERSON}erase/": ADMINS,
    "POST console/invitations/": ADMINS,
    "POST console/invitations/<invitation_id>/revoke/": ADMINS,
    "POST console/tokens/": ADMINS,
    "POST console/tokens/<api_token_id>/revoke/": ADMINS,
    "GET console/model/": ADMINS,
    "POST console/model/<model_slot>/": ADMINS,
    "POST console/privacy/": ADMINS,
}

_MAKE = """
import json
from accounts.invitations import invite
from accounts.models import Invitation, User
from accounts.tokens import issue_token
issue_token(username="bystander")
invite(role="operator", email="", actor=User.objects.get(username={admin!r}))
token = User.objects.get(username="bystander").tokens.get()
ids = dict(person_id=token.user_id, api_token_id=token.pk)
print(json.dumps(dict(ids, invitation_id=Invitation.objects.get().pk)))
"""


def VALUES(site, people):
    made = site.run("shell", "--no-imports", "-c", _MAKE.format(admin=people["admin"].username))
    return json.loads(made.stdout) | {"model_slot": "main"}
