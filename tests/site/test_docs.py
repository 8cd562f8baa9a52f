import re

import pytest

from tests.support.site import ROOT


@pytest.mark.only("embedded")
def test_every_example_in_the_docs_loads_and_the_readmes_runs(new_site, tries, tmp_path):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    examples = [
        code for p in pages for code in re.findall(r"```python\n(.*?)```", p.read_text(), re.S)
    ]
    for number, code in enumerate(examples):
        (tmp_path / f"example_{number}.py").write_text(code)
    modules = ",".join(f"example_{number}" for number in range(len(examples)))
    site = new_site(PYTHONPATH=str(tmp_path), HANDRAIL_TOOLS=modules)
    ada = site.person()
    site.run(
        "shell", "-c", f"User.objects.filter(username={ada.username!r}).update(username='ada')"
    )

    assert tries(ada.starts(), "cancel_order", "A-1001", order_id="A-1001") == {
        "status": "cancelled"
    }
    assert "reference" in tries(ada.starts(), "refund_order", "A-1001", number="A-1001", amount=5)
    assert tries(ada.starts(), "redeem_points", points=5) == "Redeemed 5 points for ada."
    tries(chat := ada.starts(), "quote", product="mug")
    assert tries(chat, "buy", product="mug") == "Bought."


def test_every_setting_is_documented():
    def named(files):
        return {name for file in files for name in re.findall(r"HANDRAIL_\w+", file.read_text())}

    used = named((ROOT / "config" / "settings").glob("*.py"))
    documented = named((ROOT / "docs").glob("*.md"))

    assert used - documented == {"HANDRAIL_DEMO"}  # Set by `handrail demo` itself.
