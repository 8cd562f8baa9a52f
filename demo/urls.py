from django.urls import include, path

from demo import views

app_name = "demo"
urlpatterns = [
    path("orders/", views.orders, name="orders"),
    path("role/", views.switch_role, name="role"),
    path("carrier/", views.switch_carrier, name="carrier"),
    path("shop/", include("demo.storefront.urls")),
]
