"""The `firemap` command, with one more line in the registry."""

from firemap.analyses.registry import ANALYSES
from firemap.cli import main
from tests.analyses.toy import WeekdaysAnalysis

ANALYSES.append(WeekdaysAnalysis())
main()
