from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("admin_console.api.urls")),
    path("staff/", include("admin_console.pages.urls")),
]
