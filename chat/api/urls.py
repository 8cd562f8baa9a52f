from django.urls import path

from chat.api import memories, views

app_name = "api"
urlpatterns = [
    path("conversations/", views.conversations, name="conversations"),
    path("conversations/<uuid:conversation_id>/", views.conversation, name="conversation"),
    path("conversations/<uuid:conversation_id>/messages/", views.messages, name="messages"),
    path("conversations/<uuid:conversation_id>/stop/", views.stop, name="stop"),
    path("conversations/<uuid:conversation_id>/events/", views.events, name="events"),
    path("approvals/<uuid:call_id>/decision/", views.decision, name="decision"),
    path("approvals/<uuid:call_id>/again/", views.again, name="again"),
    path("conversations/<uuid:conversation_id>/handoff/", views.request_person, name="handoff"),
    path("conversations/<uuid:conversation_id>/release/", views.release, name="release"),
    path("conversations/<uuid:conversation_id>/read/", views.read, name="read"),
    path("memories/", memories.listing, name="memories"),
    path("memories/forget/", memories.forget, name="forget_all"),
    path("memories/<uuid:memory_id>/forget/", memories.forget, name="forget"),
    path("model/", views.model, name="model"),
]
