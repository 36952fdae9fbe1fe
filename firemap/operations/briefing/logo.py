"""The agency's logo. Whatever its file, a small PNG is stored, so nothing in an SVG can run or fetch for a viewer."""

import base64
import io
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageOps

from firemap.errors import InputError
from firemap.inputs.files import Files
from firemap.operations.briefing import typesetting
from firemap.study.briefing import STORED_LOGO

SETTING = "briefing.logo"
MOST_MEGABYTES = 2
MOST_MEGAPIXELS = 25
STORED_PIXELS = (720, 240)  # at most, across and down: 500 to the inch on paper
SVG_ROOT = "{http://www.w3.org/2000/svg}svg"


def read_logo(path: str | None, files: Files) -> bytes | None:
    """As a PNG. None if the study names none."""
    if path is None:
        return None
    file = files.find(path, SETTING)[0]
    if not file.is_file():
        raise _refusal(file, "it is a folder.")
    if file.stat().st_size > MOST_MEGABYTES * 1e6:
        raise _refusal(file, f"a logo may take up to {MOST_MEGABYTES} MB.")
    content = file.read_bytes()
    picture = _drawn(content) if _is_svg(content) else _decoded(content, file)
    inked = picture.getbbox()
    if inked is None:
        raise _refusal(file, "nothing shows in it. An SVG cannot draw on other files.")
    picture = picture.crop(inked)
    picture.thumbnail(STORED_PIXELS)
    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()


def write_logo(png: bytes | None, contents: Path) -> None:
    if png:
        (contents / STORED_LOGO).write_bytes(png)


def _refusal(file: Path, problem: str) -> InputError:
    remedy = f"Set {SETTING} to a small PNG, JPEG or SVG picture."
    return InputError(problem, file=file, setting=SETTING, action="Check", remedy=remedy)


def _is_svg(content: bytes) -> bool:
    try:
        return ElementTree.fromstring(content).tag == SVG_ROOT
    except (ElementTree.ParseError, ValueError, LookupError):  # the last two are of its stated encoding
        return False


def _drawn(svg: bytes) -> Image.Image:
    width, height = STORED_PIXELS
    address = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    html = f'<body style="margin:0"><img src="{address}" style="width:{width}px;height:{height}px;object-fit:contain">'
    return Image.open(io.BytesIO(typesetting.png(html, width, 2 * width))).convert("RGBA")


def _decoded(content: bytes, file: Path) -> Image.Image:
    too_large = _refusal(file, f"a logo may have up to {MOST_MEGAPIXELS} million pixels.")
    try:
        picture = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
        if picture.width * picture.height > MOST_MEGAPIXELS * 1e6:
            raise too_large
        return ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError):
        raise _refusal(file, "it is not a whole PNG, JPEG or SVG picture.") from None
