"""The files in locale/ against the source. ./scripts/translate mends a stale one."""

import gettext
import io
import re
import shutil

import pytest

from scripts import translations
from tests.support.requirements import require

pytestmark = pytest.mark.parametrize("po_file", translations.PO_FILES, ids=lambda p: p.parts[-3])

KEPT_AS_IS = re.compile(r"%(?:\(\w+\))?[sdrg%]|\{\w+\}|<code>.*?</code>|</?\w+[^>]*>|`[^`]+`")


def entries(mo):
    return gettext.GNUTranslations(io.BytesIO(mo))._catalog


def shipped(po_file):
    return entries(po_file.with_suffix(".mo").read_bytes())


def test_every_source_string_is_translated(po_file):
    require(shutil.which("xgettext"), "gettext")

    assert translations.left_to_translate(translations.brought_up_to_date(po_file)) == ""


def test_the_compiled_file_is_fresh(po_file):
    require(shutil.which("msgfmt"), "gettext")

    assert shipped(po_file) == entries(translations.compiled(po_file.read_bytes()))


def test_placeholders_and_markup_are_kept(po_file):
    pairs = [(key if isinstance(key, str) else key[0], to) for key, to in shipped(po_file).items()]

    assert [
        (source, translated)
        for source, translated in pairs
        if source and sorted(KEPT_AS_IS.findall(source)) != sorted(KEPT_AS_IS.findall(translated))
    ] == []
