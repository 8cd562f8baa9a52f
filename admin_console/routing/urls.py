from django.urls import path

from admin_console.routing import examples, findings, playground

app_name = "routing"
urlpatterns = [
    path("console/routing/", playground.playground, name="playground"),
    path("console/routing/result/", playground.result, name="result"),
    path("console/routing/embedder/", playground.embedder, name="embedder"),
    path("console/routing/misses/", findings.misses, name="misses"),
    path("console/routing/confusions/", findings.confusions, name="confusions"),
    path("console/routing/confusions/found/", findings.confusions_found, name="found"),
    path("console/routing/examples/", examples.listing, name="examples"),
    path("console/routing/examples/add/", examples.add, name="add"),
    path("console/routing/examples/draft/", examples.draft, name="draft"),
    path(
        "console/routing/turn/<uuid:conversation_id>/<uuid:turn_id>/", examples.of_turn, name="turn"
    ),
]
