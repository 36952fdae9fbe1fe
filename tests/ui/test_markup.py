from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from firemap.ui import markup
from firemap.ui.login.screens import Screens, closed
from firemap.ui.map import scales
from firemap.ui.markup import Column, Figure

NAME = '"><img src=x>'
ESCAPED = "&#34;&gt;&lt;img src=x&gt;"


def named_table():
    rows = pd.DataFrame({"zone": [NAME]})
    return markup.table(rows, [Column("zone", NAME, beside="zone", look="zone")])


@pytest.mark.parametrize(
    ("make", "times"),
    [
        (lambda: markup.heading(SimpleNamespace(name=NAME, study={"simulated": False}), NAME, NAME), 3),
        (lambda: markup.note(NAME), 1),
        (lambda: markup.figures([Figure(NAME, NAME, NAME)]), 3),
        (named_table, 4),
        (lambda: scales.fifths(np.arange(4.0), [NAME] * 5, scales.FIRE).legend(NAME, NAME), 7),
        (lambda: Screens(NAME, NAME).unlisted(NAME).body.decode(), 3),
    ],
)
def test_a_name_stays_text_and_is_escaped_once(make, times):
    html = make()
    assert "<img" not in html
    assert html.count(ESCAPED) == times


def test_a_total_is_bold_and_does_not_set_the_scale_of_the_bars():
    html = markup.table(pd.DataFrame({"fires": [5, 4, 1]}), [Column("fires", "Fires", bar=True)], total=True)
    assert 'strong">5</td>' in html
    assert 'style="--share:100%">4</td>' in html
    assert 'style="--share:25%">1</td>' in html


def test_a_closed_site_offers_no_login():
    html = closed().body.decode()
    assert "<h1>This site is closed</h1>" in html
    assert "<form" not in html
