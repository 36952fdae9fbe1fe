import pkgutil
import re

from tests.conftest import ROOT


def test_every_function_in_the_table_of_sources_exists():
    names = re.findall(
        r"^\|[^|]+\| `([\w.]+)` \|", (ROOT / "docs/sources.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert len(names) > 50
    for name in names:
        assert callable(pkgutil.resolve_name(f"firemap.{name}")), name
