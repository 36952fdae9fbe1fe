"""Every feature of an ArcGIS layer, by Esri's REST reference, "Query (Feature Service/Layer)"."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from firemap.errors import InputError
from firemap.inputs.download import Unavailable

Json = dict[str, Any]
Ask = Callable[[str, dict[str, str]], bytes]  # takes a URL and its query

LAYER_PATH = re.compile(r"(?P<layer>.*/(?:Feature|Map)Server/\d+)(?:/query)?/?", re.IGNORECASE)
TOKEN_HEADER = "X-Esri-Authorization"
WGS84 = 4326
USUAL_PAGE = 1000
MOST_IDS_IN_URL = 150
TOKEN_FAULTS = {498: "its token is wrong or has expired", 499: "it needs a token"}
# Of a pasted query's parameters, those that pick features or give access. The others would fight with the paging.
KEPT_PARAMETERS = ("token", "where", "time", "geometry", "geometryType", "inSR", "spatialRel")


def is_layer(url: str) -> bool:
    return bool(LAYER_PATH.fullmatch(urlsplit(url).path))


@dataclass(frozen=True)
class Layer:
    description: Json  # its fields, limits and abilities
    features: list[Json]


def read_layer(url: str, where: str | None, ask: Ask) -> Layer:
    parts = urlsplit(url)
    layer_path = LAYER_PATH.sub(r"\g<layer>", parts.path)
    layer_url = parts._replace(path=layer_path, query="", fragment="").geturl()
    given = {name: value for name, value in parse_qsl(parts.query) if name in KEPT_PARAMETERS}
    try:
        description = _parsed(ask(layer_url, {"f": "json"} | {key: given[key] for key in given.keys() & {"token"}}))
        selection = given | {"f": "json", "where": where or given.get("where", "1=1")}
        if description.get("datesInUnknownTimezone"):  # such a layer refuses a client that does not say this
            selection["timeReferenceUnknownClient"] = "true"
        query = _Query(f"{layer_url}/query", selection, description, ask)
        return Layer(description, query.by_offset() if query.can_page else query.by_ids())
    except (LookupError, TypeError, AttributeError):
        raise InputError("its answer is not that of an ArcGIS layer.") from None


def _parsed(body: bytes) -> Json:
    """ArcGIS reports a failure inside an answer whose status is 200. Its words may echo a token, so none is used."""
    try:
        answer = json.loads(body)
    except ValueError:
        raise Unavailable("its answer is not whole JSON.") from None
    if "error" not in answer:
        return answer
    code = answer["error"].get("code")
    if not isinstance(code, int):
        raise Unavailable("ArcGIS reports an error.")
    if code in TOKEN_FAULTS:
        raise InputError(f"ArcGIS reports error {code}: {TOKEN_FAULTS[code]}.")
    if code == 400:
        raise InputError("ArcGIS reports error 400.", remedy="Check the layer's address, and `where`.")
    raise Unavailable(f"ArcGIS reports error {code}.")


@dataclass(frozen=True)
class _Query:
    url: str
    selection: dict[str, str]
    description: Json
    ask: Ask

    @property
    def can_page(self) -> bool:
        """Without an order, one feature may be on two pages and another on none."""
        abilities = self.description.get("advancedQueryCapabilities") or {}
        return bool(abilities.get("supportsPagination") and abilities.get("supportsOrderBy"))

    @property
    def page_size(self) -> int:
        return self.description.get("maxRecordCount") or USUAL_PAGE

    @property
    def id_field(self) -> str:
        """A map service names it only among its fields."""
        of_type = [field["name"] for field in self.description["fields"] if field["type"] == "esriFieldTypeOID"]
        return self.description.get("objectIdField") or of_type[0]

    def answer(self, **parameters: object) -> Json:
        return _parsed(self.ask(self.url, self.selection | {name: str(value) for name, value in parameters.items()}))

    def page(self, **parameters: object) -> tuple[dict[int, Json], bool]:
        """The features by id, and whether there are more."""
        answer = self.answer(outFields="*", returnGeometry="true", outSR=WGS84, **parameters)
        system = answer.get("spatialReference") or {"wkid": WGS84}
        if answer["features"] and WGS84 not in (system.get("wkid"), system.get("latestWkid")):
            raise InputError("its positions are not in degrees, as was asked.")
        by_id = {feature["attributes"][self.id_field]: feature for feature in answer["features"]}
        return by_id, bool(answer.get("exceededTransferLimit"))

    def by_offset(self) -> list[Json]:
        """A page may be short, or even empty, and still not be the last. Only `exceededTransferLimit` tells."""
        count = self.answer(returnCountOnly="true")["count"]
        features: dict[int, Json] = {}
        offset = 0
        has_more = True
        while has_more:
            page, is_cut = self.page(
                resultOffset=offset, resultRecordCount=self.page_size, orderByFields=f"{self.id_field} ASC"
            )
            if page and page.keys() <= features.keys() and offset > count:  # it takes no notice of the offset
                break
            features |= page
            offset += len(page) or self.page_size
            has_more = is_cut or (bool(page) and len(features) < count)
        return _all_of(features, count)

    def by_ids(self) -> list[Json]:
        """The list of ids has no limit. It is null if there are none."""
        ids = sorted(self.answer(returnIdsOnly="true")["objectIds"] or [])
        features: dict[int, Json] = {}
        while wanted := [number for number in ids if number not in features]:
            batch = wanted[: min(self.page_size, MOST_IDS_IN_URL)]
            page, _ = self.page(objectIds=",".join(map(str, batch)))
            if page.keys().isdisjoint(batch):
                break
            features |= page
        return _all_of(features, len(ids))


def _all_of(features: dict[int, Json], count: int) -> list[Json]:
    if len(features) < count:
        raise Unavailable(f"it counts {count:,} features, but gave only {len(features):,}.")
    return [features[number] for number in sorted(features)]
