import inspect
import subprocess
import sys

import pytest

import firemap
from firemap import InputError, figures

FUNCTIONS = [name for name in figures.__all__ if inspect.isfunction(getattr(figures, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_figure_needs_only_the_results(demo, name):
    made = getattr(figures, name)(demo)
    for figure in made.values() if isinstance(made, dict) else [made]:
        assert any(len(trace.x) for trace in figure.data)


def test_a_figure_shows_its_tables_numbers(demo):
    choices = {"cause": "lightning", "season": 2024, "beta": 999}
    board = firemap.table(demo, "leaderboard", **choices).query("model != 'observed_lightning'")
    assert list(figures.skill(demo.folder, **choices).data[0].x) == pytest.approx(board["beta_skill"].tolist())

    curve = firemap.table(demo, "murphy", cause="human", zone="Alder").query("model == 'gam'")
    (line,) = figures.murphy(demo, models="gam", zone="Alder").data
    assert list(line.y) == pytest.approx(curve["mean_cost"].tolist())


def test_a_misspelt_model_is_named(demo):
    with pytest.raises(InputError, match="Did you mean 'gam'"):
        figures.reliability(demo, models=["gamm"])


def test_importing_firemap_loads_nothing_heavy_and_figures_load_no_streamlit():
    script = """import sys, firemap
assert not {"pandas", "plotly", "sklearn"} & set(sys.modules)
firemap.figures.skill(firemap.open_demo())
assert not {"streamlit", "sklearn"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
