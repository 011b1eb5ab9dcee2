"""What the files for Moodle and for Canvas share: HTML with files beside it, and plain XML."""

import re
from base64 import b64decode
from hashlib import sha256
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from linmodlib.course.quiz.typesetting import Maths, as_html, html_table
from linmodlib.course.quiz.variant import PICTURE, Variant

Pools = dict[str, list[Variant]]
Files = dict[str, bytes]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RULED = '<table border="1" cellpadding="4" style="border-collapse: collapse; text-align: right">'


class Attacher:
    """Writes HTML whose pictures and data are files, which a system finds under `base`."""

    def __init__(self, base: str, maths: Maths) -> None:
        self.base, self.maths = base, maths
        self.files: Files = {}

    def html(self, text: str, inline: bool = False) -> str:
        def attach(picture: re.Match[str]) -> str:
            return self._attach("figure", "png", b64decode(picture[1]))

        return as_html(PICTURE.sub(attach, text), self.maths, inline).replace("<table>", _RULED)

    def story(self, variant: Variant) -> str:
        if not variant.data:
            return self.html(variant.story)
        address = self._attach("data", "csv", variant.csv.encode())
        link = f'<p><a href="{address}">Download the data as CSV</a></p>'
        return self.html(variant.story) + html_table(variant.data).replace("<table>", _RULED) + link

    def _attach(self, kind: str, suffix: str, content: bytes) -> str:
        name = f"{kind}-{sha256(content).hexdigest()[:12]}.{suffix}"
        self.files[name] = content
        return f"{self.base}/{name}"


def add(parent: Element, path: str, text: object = "", /, **attributes: str) -> Element:
    """Add nested elements, such as "name/text". The innermost gets the text and attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = str(text) or None
    parent.attrib.update(attributes)
    return parent


def xml_bytes(root: Element) -> bytes:
    indent(root)
    text = _NOT_IN_XML.sub("", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
