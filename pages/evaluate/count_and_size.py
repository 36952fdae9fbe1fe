"""What kind of season is this, and do days with more fires have larger ones?"""

from firemap.analyses.count_and_size.results import fits
from firemap.analyses.count_and_size.views import common, diagnostics, link, season_so_far
from firemap.ui import address, layout, studies, text

PARTS = {
    "link": ("The link", link.show_link),
    "now": ("This season", season_so_far.show),
    "tests": ("Tests of independence", link.show_tests),
    "checks": ("Daily effect and checks", diagnostics.show_checks),
    "parameters": ("Parameters", diagnostics.show_parameters),
    "fits": ("Convergence", diagnostics.show_convergence),
}

results = studies.current()
layout.heading(results, "Count and size", "What kind of season is this, and do days with more fires have larger ones?")
cause = address.select("Cause", "cause", {name: text.cause_name(name) for name in fits.causes(results)}, width=160)
part = address.tabs("Part", "view", {name: label for name, (label, _) in PARTS.items()})
_, show_part = PARTS[part]
if part == "now":  # it gives another answer, from another fit
    show_part(results, cause)
else:
    layout.finding(fits.verdict(results, cause))
    common.warn_of_missing_seasons(results, cause)
    if part == "fits" or fits.has_estimates(results, cause):
        show_part(results, cause)
    layout.note(common.model_in_words(results, cause))
