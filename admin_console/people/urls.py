from django.urls import path

from admin_console.people import invitations, model, privacy, tokens, users

app_name = "people"
_USER = "console/people/<int:person_id>"
urlpatterns = [
    path("console/people/", users.listing, name="users"),
    path(f"{_USER}/", users.detail, name="user"),
    path(f"{_USER}/access/", users.access, name="access"),
    path(f"{_USER}/reset-link/", users.reset_link, name="reset_link"),
    path(f"{_USER}/export/", privacy.export, name="export"),
    path(f"{_USER}/erase/", privacy.erase, name="erase"),
    path("console/invitations/", invitations.page, name="invitations"),
    path("console/invitations/<int:invitation_id>/revoke/", invitations.revoke, name="uninvite"),
    path("console/tokens/", tokens.page, name="tokens"),
    path("console/tokens/<int:api_token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("console/model/", model.page, name="model"),
    path("console/model/<str:model_slot>/", model.edit, name="edit_model"),
    path("console/privacy/", privacy.page, name="privacy"),
]
