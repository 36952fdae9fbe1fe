"""Do days with more fires have larger ones, and what kind of year is this?"""

from firemap.explore import count_and_size as joint
from firemap.ui import address, count_and_size, layout, studies, text

PARTS = {
    "link": ("The link", count_and_size.linking),
    "now": ("This season", count_and_size.so_far),
    "tests": ("Tests of independence", count_and_size.independence),
    "checks": ("Daily effect and checks", count_and_size.checks),
    "parameters": ("Parameters", count_and_size.parameters),
    "fits": ("Convergence", count_and_size.fits),
}

results = studies.current()
layout.heading(results, "Count and size", "Do days with more fires have larger ones?")
cause = address.select("Cause", "cause", {name: text.cause_name(name) for name in joint.causes(results)}, width=160)
layout.finding(joint.verdict(results, cause))
count_and_size.failures(results, cause)
PARTS[address.tabs("Part", "view", {name: label for name, (label, _) in PARTS.items()})][1](results, cause)
layout.note(count_and_size.describe(results, cause))
