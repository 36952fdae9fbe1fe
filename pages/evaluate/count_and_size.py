"""What kind of season is this, and do days with more fires have larger ones?"""

from firemap.explore import count_and_size as joint
from firemap.ui import address, count_and_size, layout, season_so_far, studies, text

PARTS = {
    "link": ("The link", count_and_size.linking),
    "now": ("This season", season_so_far.show),
    "tests": ("Tests of independence", count_and_size.independence),
    "checks": ("Daily effect and checks", count_and_size.checks),
    "parameters": ("Parameters", count_and_size.parameters),
    "fits": ("Convergence", count_and_size.fits),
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
    count_and_size.failures(results, cause)
    if part == "fits" or joint.has_estimates(results, cause):
        show(results, cause)
    layout.note(count_and_size.describe(results, cause))
