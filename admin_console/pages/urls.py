from django.urls import path

from admin_console.pages import inbox, queues
from admin_console.people import audit

app_name = "staff"
urlpatterns = [
    path("inbox/", inbox.page, name="inbox"),
    path("inbox/<uuid:conversation_id>/", inbox.page, name="conversation"),
    path("approvals/", queues.approvals, name="approvals"),
    path("unknown/", queues.unknown, name="unknown"),
    path("audit/", audit.page, name="audit"),
    path("partials/inbox/", inbox.listing, name="listing"),
    path("partials/inbox/<uuid:conversation_id>/", inbox.parts, name="parts"),
    path("partials/inbox/<uuid:conversation_id>/tools/", inbox.tools, name="tools"),
    path("partials/inbox/<uuid:conversation_id>/operators/", inbox.operators, name="operators"),
    path("partials/approvals/", queues.approval_cards, name="approval_cards"),
    path("partials/unknown/", queues.unknown_cards, name="unknown_cards"),
]
