from django.urls import path

from chat.pages import conversations
from chat.widget import api, pages

app_name = "widget"
urlpatterns = [
    path("api/v1/widget/sites/<str:site_key>/session/", api.open_session, name="session"),
    path("api/v1/widget/logout/", api.end_session, name="logout"),
    path("widget/chat/", pages.chat, name="chat"),
    # The chat's own partials, which the frame asks for with `/widget` in front.
    path("widget/partials/conversations/", pages.in_session(conversations.latest)),
    path("widget/partials/model/", pages.in_session(conversations.model)),
    path("widget/<str:site_key>/", pages.frame, name="frame"),
]
