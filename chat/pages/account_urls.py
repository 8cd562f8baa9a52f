from django.urls import path

from chat.pages import account, oidc

app_name = "account"
urlpatterns = [
    path("account/", account.page, name="page"),
    path("invitation/<str:secret>/", account.invitation, name="invitation"),
    path("password/", account.forgot, name="forgot"),
    path("password/<str:secret>/", account.reset, name="reset"),
    path("oidc/start/", oidc.start, name="provider"),
    path("oidc/callback/", oidc.callback, name="provider_callback"),
    path("api/v1/me/export/", account.export, name="export"),
]
