"""XML in, with nothing expanded and nothing fetched."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from asrcoref.errors import InputError, StrPath
from asrcoref.formats.files import as_path


def read_xml(path: StrPath) -> Element:
    """The root. A DOCTYPE may name a DTD, as Transcriber's does, but may declare no entity."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser, parse

    parser = DefusedXMLParser(target=TreeBuilder())
    expat = parser.parser
    try:
        with as_path(path).open("rb") as file:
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
