from django.urls import path

from admin_console.evals import cases, check, runs

app_name = "evals"
urlpatterns = [
    path("console/evals/", cases.listing, name="cases"),
    path("console/evals/cases/new/", cases.new, name="new_case"),
    path("console/evals/cases/from-turn/", cases.from_turn, name="from_turn"),
    path("console/evals/cases/<int:eval_case_id>/", cases.edit, name="case"),
    path("console/evals/cases/<int:eval_case_id>/delete/", cases.delete, name="delete_case"),
    path("console/evals/results/", cases.shared, name="shared"),
    path("console/evals/import/", cases.upload, name="import"),
    path("console/evals/export/", cases.export, name="export"),
    path("console/evals/runs/", runs.listing, name="runs"),
    path("console/evals/runs/new/", runs.new, name="new_run"),
    path("console/evals/runs/<int:eval_run_id>/", runs.detail, name="run"),
    path("console/evals/runs/<int:eval_run_id>/cancel/", runs.cancel, name="cancel"),
    path("console/evals/runs/<int:eval_run_id>/compare/", runs.compare, name="compare"),
    path("console/evals/outcomes/<int:eval_result_id>/", runs.result, name="result"),
    path("console/evals/check/", check.publish_check, name="check"),
]
