from django.urls import path

from admin_console.traces import calls, metrics, turns

app_name = "traces"
urlpatterns = [
    path("metrics", metrics.metrics, name="metrics"),
    path("console/traces/", calls.call_list, name="list"),
    path("console/traces/rows/", calls.more_rows, name="rows"),
    path("console/traces/export/<slug:export_format>/", calls.export, name="export"),
    path("console/traces/<uuid:call_id>/", calls.call_page, name="call"),
    path("console/traces/<uuid:call_id>/result/", calls.result_file, name="result"),
    path("console/turns/", turns.recent_turns, name="turns"),
    path("console/turns/<uuid:conversation_id>/", turns.conversation_turns, name="conversation"),
    path("console/turns/<uuid:conversation_id>/<uuid:turn_id>/", turns.turn_page, name="turn"),
    path("console/turns/<uuid:conversation_id>/<uuid:turn_id>/step/", turns.one_step, name="step"),
]
