"""Counts the cells of an xlsx sheet that hold an error, such as #DIV/0!.

fastexcel reads them as empty, and tells of them only through pyarrow, which is optional.
"""

import io
import re
import zipfile
from xml.etree import ElementTree

_ERROR = re.compile(rb""" t=["']e["'](?=[^<>]*>)""")


def error_cells(content: bytes, sheet: str) -> int:
    """Zero for a workbook of another format."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
            entry = next(each for each in sheets if each.get("name") == sheet)
            key = next(value for name, value in entry.items() if name.endswith("}id"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            target = next(each.attrib["Target"] for each in links if each.get("Id") == key)
            part = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (zipfile.BadZipFile, ElementTree.ParseError, KeyError, StopIteration):
        return 0
    return len(_ERROR.findall(part))
