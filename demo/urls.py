from django.urls import include, path

from demo import views

app_name = "demo"
urlpatterns = [
    path("orders/", views.orders, name="orders"),
    path("role/", views.switch_role, name="role"),
    path("carrier/", views.switch_carrier, name="carrier"),
    path("tour/", views.tour_steps, name="tour"),
    path("tour/trace/", views.saw_trace, name="saw_trace"),
    path("history/remove/", views.remove_samples, name="remove_history"),
    path("shop/", include("demo.storefront.urls")),
]
