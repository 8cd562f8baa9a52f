from django.urls import path

from admin_console.api import views

app_name = "staff_api"
urlpatterns = [
    path("inbox/", views.inbox, name="inbox"),
    path("inbox/<uuid:conversation_id>/", views.overview, name="overview"),
    path("conversations/<uuid:conversation_id>/claim/", views.claim, name="claim"),
    path("conversations/<uuid:conversation_id>/reassign/", views.reassign, name="reassign"),
    path("conversations/<uuid:conversation_id>/resolve/", views.resolve, name="resolve"),
    path("conversations/<uuid:conversation_id>/notes/", views.notes, name="notes"),
    path("conversations/<uuid:conversation_id>/tools/", views.tools, name="tools"),
    path("approvals/", views.approvals, name="approvals"),
    path("calls/", views.calls, name="calls"),
    path("calls/<uuid:call_id>/", views.one_call, name="call"),
    path("calls/<uuid:call_id>/settle/", views.settle, name="settle"),
    path("audit/", views.audit, name="audit"),
]
