"""XML in, with nothing expanded and nothing fetched."""

import re
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from asrcoref.core.errors import InputError, StrPath
from asrcoref.files.plain import as_path

# No text has these. They are what Latin-1 makes of the œ, ’, … and € of Windows-1252.
_CONTROL = re.compile("[\x80-\x9f]")


def read_xml(path: StrPath) -> Element:
    """The root. A DOCTYPE may name a DTD, as Transcriber's does, but may declare no entity."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser, parse

    class Builder(TreeBuilder):
        def data(self, text: str) -> None:
            if found := _CONTROL.search(text):
                # The parser has reached the end of this text.
                line = expat.CurrentLineNumber - text.count("\n", found.end())
                raise InputError(path, _misdeclared(found[0]), line)
            super().data(text)

    try:
        with as_path(path).open("rb") as file:
            # Expat knows UTF-8 by that spelling alone, and ANCOR's files declare `UTF8`.
            is_utf8 = re.match(rb"""(?i)[^>]*encoding=["']utf_?8""", file.peek(100))
            parser = DefusedXMLParser(target=Builder(), encoding="utf-8" if is_utf8 else None)
            expat = parser.parser
            root = parse(file, parser).getroot()
    except DefusedXmlException:
        message = "it declares an XML entity, which could expand without limit. Write its text out in full."
        raise InputError(path, message, expat.CurrentLineNumber) from None
    except (ParseError, LookupError, ValueError) as error:
        line = error.position[0] if isinstance(error, ParseError) else 1
        message = f"unreadable XML ({error}). Save it again from the program that made it."
        raise InputError(path, message, line) from None
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}). Check the path.") from None
    assert root is not None
    return root


def _misdeclared(control: str) -> str:
    meant = control.encode("latin-1").decode("windows-1252", "replace")
    return (
        f"it has the control character U+{ord(control):04X}, so it is not in the encoding that it declares. "
        f'In Windows-1252 that is “{meant}”: if so, declare encoding="windows-1252" on the first line. '
        'If it was saved as UTF-8, declare encoding="UTF-8".'
    )
