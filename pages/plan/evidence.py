"""Where does the land speak for fire, where against, and how sure is it?"""

import streamlit as st

from firemap.explore import evidence
from firemap.ui import address, layout, pickers, studies, text
from firemap.ui.map import pictures, view
from firemap.ui.markup import Column

PAIRS = {"belief": ("belief", "uncertainty"), "disbelief": ("disbelief", "plausibility")}
MEANINGS = {
    "belief": "Belief is the evidence for fire. Uncertainty is what the evidence leaves open.",
    "disbelief": "Disbelief is the evidence against fire. Plausibility is all the rest: belief plus uncertainty.",
}

results = studies.current()
first, last = results.study["period"]["train"]
layout.heading(
    results,
    "Evidence",
    f"Where the land favours fire in the long run, from the fires of {first} to {last}. These are not probabilities.",
)
stored = results.analysis("susceptibility")
with layout.controls():
    pair = address.select(
        "Maps", "masses", {key: " and ".join(names).capitalize() for key, names in PAIRS.items()}, width=220
    )
    cause = pickers.cause(results)
    discount = address.number("discount", float(stored["discount"]), 0, 1e6)
    st.number_input(
        "Discount (fires)",
        0.0,
        1e6,
        step=1.0,
        format="%g",
        width=140,
        help="A class that would expect this many fires by chance gives half of its evidence to uncertainty.",
        **address.bound("discount", discount),
    )
    layers = address.select_many(
        "Layers", "layers", {name: name for name in stored["layers"]}, stored["layers"], width=430
    )
    view.base_map_switch()

maps = pictures.of_evidence(results, cause, discount, tuple(layers))
view.show("evidence", results, view.PIXELS, [maps[name] for name in PAIRS[pair]], 460)
layout.note(
    f"{MEANINGS[pair]} Layers combine by Dempster’s rule on {stored['pixel_m']:,g} m pixels, "
    "and each map has its own scale."
)

st.subheader("By layer and class", anchor=False)
classes = evidence.class_table(results, cause, discount)
classes = classes[classes["layer"].isin(layers)]
layout.table(
    classes.assign(
        layer=classes["layer"].mask(classes["layer"].duplicated(), ""),
        **{"class": classes["class"].mask(classes["rescaled"], classes["class"] + " *")},
    ),
    [
        Column("layer", "Layer", words=True),
        Column("class", "Class", words=True),
        Column("pixels", "Pixels", text.count),
        Column("with_fire", "With fire", text.count),
        *(Column(name, name.capitalize(), "{:.3f}".format, bar=name == "belief") for name in evidence.MASSES),
    ],
)
if classes["rescaled"].any():
    layout.note("* Belief and disbelief summed to more than 1, and were rescaled.")
with layout.controls():
    layout.download("Classes", "evidence_classes", lambda: classes)
    layout.download("Pixels", "evidence_map", lambda: evidence.pixel_table(results, cause, discount, layers))
