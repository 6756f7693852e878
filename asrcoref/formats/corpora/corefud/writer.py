"""Write a CorefUD file."""

from collections.abc import Iterable

from asrcoref.core.conllu.writing import CorefudWriter as CorefudWriter
from asrcoref.core.document import Document
from asrcoref.core.errors import StrPath
from asrcoref.files.plain import write_whole


def write_documents(documents: Iterable[Document], path: StrPath) -> None:
    with write_whole(path) as file:
        writer = CorefudWriter(file)
        for document in documents:
            writer.write(document)
