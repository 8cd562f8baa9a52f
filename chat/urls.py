from django.urls import include, path
from rest_framework.parsers import JSONParser

from chat.api import urls as api
from chat.pages import conversations, signing_in

# The CSRF check on a session makes the framework parse the body, which is a 415 with no parser.
for _route in api.urlpatterns:
    _route.callback.cls.parser_classes = [JSONParser]  # type: ignore[attr-defined]

urlpatterns = [
    path("", conversations.new, name="home"),
    path("conversations/<uuid:conversation_id>/", conversations.existing, name="conversation"),
    path("partials/conversations/", conversations.latest, name="latest_conversations"),
    path("partials/model/", conversations.model, name="model_status"),
    path("login/", signing_in.sign_in, name="login"),
    path("logout/", signing_in.sign_out, name="logout"),
    path("setup/<str:secret>/", signing_in.first_admin, name="setup"),
    path("api/v1/", include(api)),
]
