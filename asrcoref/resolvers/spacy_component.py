"""The spaCy component `asrcoref`. spaCy finds it by an entry point, and nothing else imports it."""

from collections.abc import Iterator

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from asrcoref.core.transcript import Segment, Token, Transcript
from asrcoref.languages import get_language


@Language.factory(
    "asrcoref",
    assigns=["doc.spans", "doc._.resolved"],
    default_config={"device": "auto", "span_cluster_prefix": "coref_clusters"},
)
class SpacyComponent:
    """Like spaCy's own, it gives each chain of several mentions a group in `doc.spans`."""

    def __init__(self, nlp: Language, name: str, model: str, device: str, span_cluster_prefix: str) -> None:
        # spaCy imports this module for every pipeline, so the resolver is imported only for one that uses it.
        from asrcoref.resolvers.resolver import Resolver

        self._resolver, self._prefix = Resolver(model, device=device), span_cluster_prefix
        Doc.set_extension("resolved", default=None, force=True)

    def __call__(self, doc: Doc) -> Doc:
        chains = self._resolver.chains(Transcript(tuple(self._sentences(doc)), written=doc.text))
        for key in [key for key in doc.spans if key.startswith(f"{self._prefix}_")]:
            del doc.spans[key]
        linked = [entity for entity in chains.entities if entity.mentions[1:]]
        linked.sort(key=lambda entity: entity.mentions[0].char_start or 0)
        for number, entity in enumerate(linked, 1):
            spans = (
                doc.char_span(
                    own.char_start or 0, own.char_end or 0, entity.type or 0, alignment_mode="expand"
                )
                for own in entity.mentions
            )
            doc.spans[key := f"{self._prefix}_{number}"] = [span for span in spans if span]
            doc.spans[key].attrs["label"] = entity.label
        doc._.resolved = chains.resolved
        return doc

    def _sentences(self, doc: Doc) -> Iterator[Segment]:
        """spaCy's tokens and sentences. The model knows `du` as two words, and only straight apostrophes."""
        language = get_language(self._resolver.language)
        has_sentences = doc.has_annotation("SENT_START")
        opens = [token.is_sent_start for token in doc] if has_sentences else Sentencizer().predict([doc])[0]
        sentences: list[list[Token]] = [[]]
        for token, is_first in zip(doc, opens, strict=True):
            sentences += [[]] if is_first else []
            if form := "".join(token.text.replace("’", "'").split()):
                sentences[-1].append(Token(form, language.words(form), bool(token.whitespace_)))
        return (Segment(" ".join(t.form for t in own), tokens=tuple(own)) for own in sentences if own)
