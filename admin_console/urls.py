from django.urls import include, path

_AREAS = "dashboard catalog connectors routing traces evals people integrations".split()

urlpatterns = [
    path("api/v1/", include("admin_console.api.urls")),
    path("staff/", include("admin_console.pages.urls")),
    *(path("", include(f"admin_console.{area}.urls")) for area in _AREAS),
]
