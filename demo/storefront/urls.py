from django.urls import path

from demo.storefront import views

app_name = "storefront"
urlpatterns = [
    path("", views.home, name="home"),
    path("handrail-token", views.token, name="token"),
    path("switch/", views.switch, name="switch"),
]
