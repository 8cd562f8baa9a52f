from django.conf import settings
from django.urls import include, path

urlpatterns = [
    path("", include("chat.urls")),
    path("", include("chat.widget.urls")),
    path("", include("admin_console.urls")),
]
if settings.DEMO:
    urlpatterns.append(path("demo/", include("demo.urls")))

handler400 = "chat.errors.bad_request"
handler404 = "chat.errors.not_found"
handler500 = "chat.errors.server_error"
