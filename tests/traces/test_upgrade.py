import importlib

import pytest
from django.apps import apps

from tests.traces.stored import store_call
from tools.models import ToolCall


@pytest.mark.django_db
def test_calls_from_before_the_column_get_their_error_code():
    errors = [{"code": "NOT_FOUND", "message": "\0"}, {"code": "x" * 500, "message": ""}, None]
    calls = [store_call(error=error) for error in errors]

    importlib.import_module("tools.migrations.0003_searchable_calls").copy_error_codes(apps, None)

    codes = [ToolCall.objects.get(pk=call.pk).error_code for call in calls]
    assert codes == ["NOT_FOUND", "x" * 64, ""]
