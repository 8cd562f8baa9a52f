from django.urls import path

from admin_console.dashboard import listings, overview, readiness

app_name = "dashboard"
urlpatterns = [
    path("console/", overview.overview, name="overview"),
    path("console/handoffs/", listings.handoffs, name="handoffs"),
    path("console/model-calls/", listings.model_calls, name="model_calls"),
    path("console/readiness/", readiness.readiness, name="readiness"),
]
