from django.urls import include, path
from django.views.i18n import set_language

from chat.pages import conversations, signing_in

urlpatterns = [
    path("api/v1/", include("chat.api.urls")),
    path("", conversations.new, name="home"),
    path("conversations/<uuid:conversation_id>/", conversations.existing, name="conversation"),
    path("partials/conversations/", conversations.latest, name="latest_conversations"),
    path("partials/model/", conversations.model, name="model_status"),
    path("login/", signing_in.sign_in, name="login"),
    path("logout/", signing_in.sign_out, name="logout"),
    path("language/", set_language, name="set_language"),
    path("setup/<str:secret>/", signing_in.first_admin, name="setup"),
    path("", include("chat.pages.account_urls")),
]
