"""What kind of season is this, and do days with more fires have larger ones?"""

from firemap.analyses.count_and_size.results import fits as joint
from firemap.analyses.count_and_size.views import panels, season_so_far
from firemap.ui import address, layout, studies, text

PARTS = {
    "link": ("The link", panels.linking),
    "now": ("This season", season_so_far.show),
    "tests": ("Tests of independence", panels.independence),
    "checks": ("Daily effect and checks", panels.checks),
    "parameters": ("Parameters", panels.parameters),
    "fits": ("Convergence", panels.fits),
}

results = studies.current()
layout.heading(results, "Count and size", "What kind of season is this, and do days with more fires have larger ones?")
cause = address.select("Cause", "cause", {name: text.cause_name(name) for name in joint.causes(results)}, width=160)
part = address.tabs("Part", "view", {name: label for name, (label, _) in PARTS.items()})
_, show = PARTS[part]
if part == "now":  # it has an answer of its own
    show(results, cause)
else:
    layout.finding(joint.verdict(results, cause))
    panels.failures(results, cause)
    if part == "fits" or joint.has_estimates(results, cause):
        show(results, cause)
    layout.note(panels.describe(results, cause))
