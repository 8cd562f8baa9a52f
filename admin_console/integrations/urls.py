from django.urls import path

from admin_console.integrations import api_pages, widget

app_name = "integrations"
urlpatterns = [
    path("api/v1/openapi.json", api_pages.openapi, name="openapi"),
    path("api/", api_pages.reference, name="api"),
    path("console/widget/", widget.listing, name="widget"),
    path("console/widget/new/", widget.add, name="new_site"),
    path("console/widget/<str:site_key>/", widget.detail, name="site"),
    path("console/widget/<str:site_key>/secret/", widget.replace_secret, name="replace_secret"),
    path("console/widget/<str:site_key>/check/", widget.check_token, name="check_token"),
    path("console/widget/<str:site_key>/remove/", widget.remove, name="remove_site"),
]
