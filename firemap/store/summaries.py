"""The typed parts of a manifest. Each analysis has a `Summary`; the two that the store itself reads are here."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from firemap.store.migrations import FORMAT


class Stored(BaseModel):
    """Something that is kept as JSON."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Summary(Stored):
    key: ClassVar[str]  # in the manifest


class Interpolation(Stored):
    """How one reading is spread over the cells. The further fields are those of its `Method`."""

    model_config = ConfigDict(extra="allow")

    method: str  # in words
    error: float | None  # the RMSE at a site left out


class WeatherSummary(Stored):
    sites: int
    interpolation: dict[str, Interpolation]
    variables: list[str]


class PredictorNames(Stored):
    weather: list[str]  # the GAM's
    static: list[str]  # the GAM's
    more: list[str]  # for the models that take all predictors


class AddedModel(Stored):
    """Where a model came from that the study file cannot make."""

    inputs: dict[str, str] = {}  # each file's SHA-256
    column: str | None = None
    clipped: int = 0  # probabilities that were 0 or 1
    classifier: bool = False


class FitWarning(Stored):
    cause: str
    model: str
    warning: str


class FittedCandidate(Stored):
    kind: str
    settings: dict[str, Any]


class StoredVerdict(Stored):
    """A user's word on one reading, with the fields of `firemap.weather.checks.verdicts.Verdict`."""

    date: str
    lat: float
    lon: float
    reading: str
    value: float
    accepted: bool


class OperationalSummary(Stored):
    """The models that were fitted again on every complete season, to make forecasts."""

    seasons: tuple[int, int]  # the first and the last
    model: str  # the one whose forecasts are issued
    models: dict[str, dict[str, FittedCandidate]]  # by model, then by cause
    static: list[tuple[str, str]]  # each static predictor's name and layer
    weather: list[str]  # the weather predictors
    fires_through: str  # the last day whose fires the study knows
    weather_through: str | None  # the last day for which it has weather
    day_first: dict[str, bool]  # by table: how its file wrote dates
    degrees: dict[str, str] = {}  # by table: how its positions were read, if not as written
    running_totals: dict[str, Any]  # what its weather showed of its columns of rain
    places: list[str]  # the tables whose places are stored
    verdicts: list[StoredVerdict]
    # Only `migrations` sets these.
    format: int = FORMAT  # of the files in `refit/`
    has_usual_counts: bool = True  # of fires, and of any strikes
    has_station_record: bool = True
    has_climate: bool = True  # for weather scenarios, and what a replay starts from


class OccurrenceSummary(Summary):
    key = "occurrence"

    models: list[str]
    default_model: str
    added: dict[str, AddedModel]
    explained: str | None  # the model that gives reasons
    reasons: list[str]  # their labels, by `Reason`
    settings: dict[str, dict[str, dict[str, Any]]]  # by model, then by cause
    findings: dict[str, list[str]]  # by model: its tables of what it learned
    calibration_lesson: str | None  # the model that is also scored before calibration
    days: int  # how many of the dates the maps reach
    mapped_seasons: list[int]
    scored: bool
    weather: WeatherSummary | None
    predictors: PredictorNames
    legend: list[float]  # the probabilities that part the classes
    fire_shares: dict[str, dict[str, list[float]]]  # by cause, model and class: the share of training fires
    warnings: list[FitWarning]
    refit: OperationalSummary | None
    classifiers: list[str]  # the models that were passed from Python to this build

    def makes_forecasts(self, model: str) -> bool:
        return self.refit is not None and model in self.refit.models

    @property
    def from_elsewhere(self) -> dict[str, AddedModel]:
        """The origin of each model that the study file cannot make."""
        return dict.fromkeys(self.classifiers, AddedModel(classifier=True)) | self.added


class SilentStation(Stored):
    station: str
    lat: float
    lon: float
    last: str  # the date of its last report


class ReplaySummary(Stored):
    """Of results whose forecasts were issued by replaying a test season."""

    season: int
    weather: Literal["archived", "simulated", "none"]  # where its weather forecasts came from


class ForecastSummary(Summary):
    """How the latest forecast stands. Dates are written as YYYY-MM-DD."""

    key = "forecast"

    issued: str  # the morning of the last run
    first: str | None  # the first day whose maps are the forecasts'. None if a rebuilt study reaches further
    last: str | None = None  # the last day with a map
    latest_issue: str | None = None  # the last morning on which a forecast was issued
    revision: int = 0  # how many forecasts the last run's morning has had
    model: str = ""
    seasons: list[int] = []  # those of the forecast period that have weather or known fires
    mapped_seasons: list[int] = []
    fires_through: str | None = None
    forecast_weather: dict[str, str] = {}  # by date: the morning on which its weather was forecast
    silent: list[SilentStation] = []
    notes: list[str] = []
    revision_notes: list[str] = []
    stations: bool = False  # whether the forecast period has tables of stations
    has_targets: bool = False  # whether it has tables of aircraft targets, if the study has aircraft
    replay: ReplaySummary | None = None
    format: int = FORMAT  # of the files in `forecast/`
