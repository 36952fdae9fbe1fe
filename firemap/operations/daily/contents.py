"""What a feed's bytes are, and whether they are data at all."""

import io
import json
import re
import zipfile

from firemap.errors import InputError
from firemap.inputs.download import Allowance, Unavailable

GZIP = b"\x1f\x8b"
ZIP = b"PK"
ENDINGS_BY_FIRST_BYTES = {
    b"PAR1": ".parquet",
    b"CDF": ".nc",
    b"\x89HDF": ".nc",
    b"GRIB": ".grib",
    b"SQLite format 3": ".gpkg",
    b"fgb\x03": ".fgb",
    b"\xd0\xcf\x11\xe0": ".xls",
}
TEXT_ENDINGS = (".csv", ".tsv", ".txt", ".dat")
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
SEPARATORS = (b",", b";", b"\t", b"|")
QUOTED = re.compile(rb'"[^"]*"')


def ending_of(content: bytes, allowance: Allowance) -> str:
    """From the bytes, since an address need not have one, and its words must not reach the results."""
    for first_bytes, ending in ENDINGS_BY_FIRST_BYTES.items():
        if content.startswith(first_bytes):
            return ending
    if content.startswith(ZIP + b"\x03\x04"):
        return _ending_of_zip(content, allowance)
    if _opening(content).startswith((b"{", b"[")):
        _check_geojson(content)
        return ".geojson"
    check_text(content)
    return ".csv"


def _opening(content: bytes) -> bytes:
    return content[:2000].removeprefix(BYTE_ORDER_MARK).lstrip()


def refuse_web_page(content: bytes) -> None:
    if re.match(rb"<[!?a-zA-Z]", _opening(content)):
        raise InputError("it is a web page, and no data. It may be asking for a login.")


def check_text(content: bytes) -> None:
    if not content.strip():
        raise Unavailable("it is empty, without even a header.")
    refuse_web_page(content)
    lines = QUOTED.sub(b"", content).rsplit(b"\n", 2)
    if len(lines) == 1 or not lines[-1].strip(b"\r\0\x1a ") or lines[-1].startswith(b"#"):
        return
    line_before, last_line = lines[-2:]
    separator = max(SEPARATORS, key=line_before.count)
    if last_line.count(separator) < line_before.count(separator):
        raise Unavailable("it ends in the middle of a row.")


def _ending_of_zip(content: bytes, allowance: Allowance) -> str:
    """Python unpacks no more of a member than the size that it declares."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            allowance.use(sum(member.file_size for member in archive.infolist()))
            names = archive.namelist()
            for name in names:
                if name.lower().endswith(".gz"):
                    raise InputError("it is packed twice, so its size cannot be told.")
    except zipfile.BadZipFile:
        raise Unavailable("its packed content is damaged.") from None
    if "xl/workbook.xml" in names:
        return ".xlsx"
    return ".ods" if "content.xml" in names else ".zip"


def _check_geojson(content: bytes) -> None:
    try:
        document = json.loads(content)
    except ValueError:
        raise Unavailable("it is not whole JSON.") from None
    if not isinstance(document, dict) or document.get("type") != "FeatureCollection":
        raise InputError("it is JSON, but no GeoJSON. It may be an error message.")
    if "exceededTransferLimit" in document or "exceededTransferLimit" in (document.get("properties") or {}):
        raise InputError("it is only the first page.", remedy="Give the address of the ArcGIS layer itself.")
    if (document.get("crs") or {}).get("type", "name").lower() in ("link", "url"):  # which GDAL would fetch
        raise InputError("its coordinate system is a link to another address, which is not followed.")
