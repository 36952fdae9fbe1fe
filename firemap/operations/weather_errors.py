"""What the forecasts have learned of their weather's own bias and error."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.exports.tables import Tables
from firemap.store.issues import issues_of, read_issue
from firemap.store.results import Results
from firemap.weather.scenarios.track_record import PART, IssuedWeather
from firemap.weather.variables import weather_variable

TABLES = Tables()


@TABLES.add()
def weather_errors(results: Results) -> pd.DataFrame:
    """As of the latest issued forecast, by reading and lead."""
    parts = read_issue(results, issues_of(results)[-1]).parts if results.has_issues else {}
    if PART not in parts:
        raise InputError("No forecast has been issued with weather scenarios.", remedy="See: firemap forecast --help")
    weather = IssuedWeather.from_arrays(parts[PART])
    reading, lead = np.indices(weather.slope.shape).reshape(2, -1)
    names = weather.readings[reading].tolist()
    return pd.DataFrame(
        {
            "reading": names,
            "lead": lead,
            "days": weather.learned_days.ravel().astype(int),
            "unit": [weather_variable(name).unit for name in names],
            "bias": weather.bias.ravel(),
            "error": weather.error.ravel(),
            "slope": weather.slope.ravel(),
        }
    )
