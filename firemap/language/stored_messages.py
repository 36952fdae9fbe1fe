"""The English that results store and the planning pages show, as `stored.retold` recognises it.

The first that fits is taken. A test checks that the code still writes each of them.
"""

from firemap.language.translating import mark

OF_WEATHER = (
    mark(
        "There is no {variable} {when}: those days have no map, and an earlier year's readings carry the moisture "
        "codes through them."
    ),
    mark("No station near enough has a reading {when}: the last one stands in, with no rain."),
    mark("Readings have not yet replaced the forecast {when}."),
    mark("The weather file has not changed since {date}. Its rows from that day on may be old forecasts."),
    mark("By its values, the {variable} in {file} is in {unit} and not {stated}, and is read so."),
    mark("The forecast is Open-Meteo's plain one, since its ensemble was not to be had. {words}"),
    mark(
        "Yesterday’s strikes have not been fed in, or their file has stopped updating, so the model with observed "
        "lightning does without."
    ),
    mark("on {date}"),
    mark("from {first_date} to {last_date}"),
)
OF_FIRES = (
    mark(
        "No fire is reported from {first_date} to {last_date}, where {number} are usual, so those days are unknown. "
        "Feed their fires in, or vouch for them with --replace."
    ),
    mark(
        "No fire is reported in {zone} from {first_date} to {last_date}, where {number} are usual, so those days are "
        "unknown. Feed their fires in, or vouch for them with --replace."
    ),
    mark("Half or more of the fires of {date} have no position yet. That day is unknown until they have."),
    mark(
        "Half or more of the fires have no position yet on {number} days, the last of them {date}. Those days are "
        "unknown until they have."
    ),
    mark(
        "No fire is on record in {quantity} around latitude {lat_number}, longitude {lon_number}. If the records do "
        "not cover that land, set region.coverage."
    ),
)
OF_REVISIONS = (
    mark(
        "This revision moves the fires expected on {date}: {list}. The weather is much as it was, so new fire reports "
        "did that."
    ),
    mark(
        "This revision moves the fires expected on {date}: {list}. These changes to the weather weigh most: "
        "{weather_list}."
    ),
    mark(
        "Revision {number} moves the fires expected on {date}: {list}. The weather is much as it was, so new fire "
        "reports did that."
    ),
    mark(
        "Revision {number} moves the fires expected on {date}: {list}. These changes to the weather weigh most: "
        "{weather_list}."
    ),
    mark("{variable} at {station} on {date}, from {old_quantity} to {new_quantity}"),
    mark("Whole region from {old_number} to {new_number}"),
    mark("{zone} from {old_number} to {new_number}"),
    mark("and {number} more zones"),
    mark("and {number} more readings"),
    mark("none in use"),
)
OF_FITS = (
    mark("Without fold {number}: {words}"),
    mark("The calibration did not converge."),
    mark("Its output told nothing about held-out fires, so calibration has made it all but constant."),
    mark("Too few training cell-days have fire to trust the fit: {number}."),
    mark("The fit did not converge in {number} steps."),
    mark("There were not both kinds of cell-day to learn from."),
    mark("{number} probabilities at or next to 0 or 1 were moved just inside, to keep scores finite."),
    mark("it does not vary"),
    mark("the others explain it, with a VIF of {number}"),
    mark("the others explain it, with a VIF of over {number}"),
)
OF_ERRORS = (
    mark("There is no map for {date}. Maps run from {first_date} to {last_date}, in seasons from {start} to {end}."),
    mark("Targets are mapped for the days after training, from {first_date} to {last_date}."),
    mark("A fleet may have up to {most_number} aircraft, but this has {number}."),
    mark("No best placement was found in {number} seconds. Try a smaller fleet or reach."),
    mark("The forecast of {date} was issued without large-fire potential."),
    mark("This study has no [{table}] table."),
    mark("Add one to the study file, and build again."),
    mark("The test seasons have no weather or fire records, so there is no day to show."),
    mark("The test seasons have no weather, so there is no day to show."),
    mark("No test day has both weather and fire records, so there is nothing to score."),
    mark("This day has no prediction, so there is no placement to suggest."),
    mark("These results have no large-fire potential."),
    mark("Build the study again. It needs daily maps and the sizes of fires; see [large_fires]."),
    mark("This study has no weather stations on record."),
    mark("If it has some, build it again."),
    mark("No station has reported since these results were built."),
    mark("{file} is missing or damaged."),
    mark("No build can make it again: restore it from a copy, or build into another folder."),
    mark("Copy the whole folder again, or rebuild the study, which keeps its forecasts."),
)
MESSAGES = (*OF_WEATHER, *OF_FIRES, *OF_REVISIONS, *OF_FITS, *OF_ERRORS)
