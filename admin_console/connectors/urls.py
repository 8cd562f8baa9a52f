from django.urls import path

from admin_console.connectors import connection_pages, import_pages, tool_pages

_ONE = "console/connections/<str:connection_name>/"

app_name = "connectors"
urlpatterns = [
    path("console/connections/", connection_pages.listing, name="list"),
    path("console/new-connection/", connection_pages.edit, name="new_connection"),
    path(_ONE, connection_pages.edit, name="connection"),
    path(f"{_ONE}remove/", connection_pages.remove, name="remove"),
    path(f"{_ONE}check/", connection_pages.check, name="check"),
    path(f"{_ONE}tools/", import_pages.from_server, name="server_tools"),
    path("console/import/", import_pages.from_file, name="import"),
    path("console/new-http-tool/", tool_pages.edit, name="new_tool"),
    path("console/requests/<str:connector_tool>/", tool_pages.edit, name="edit"),
]
