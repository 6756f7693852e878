"""Random annotated documents, and random ways for a recogniser to garble them."""

from dataclasses import replace

from hypothesis import strategies as st
from notation import sentence as plain_sentence

from asrcoref import Bridge, Document, Mention, Segment, Transcript, Word
from asrcoref.core.conllu.brackets import reads_back
from asrcoref.core.document import reading_order
from asrcoref.core.trees import with_deps

VOCABULARY = (
    "le,la,une,les,de+ le,de+ les,à+ le,l',qu',il,elle,ça,euh,ne,pas,est,-ce,maison,voisin,jardin,boulanger,"
    "rivière,travaille,regarde,dix-neuf,vingt,pour,cent,peut-être,mai-,oui,?,."
).split(",")
NOISE = [
    "du",
    "des",
    "19",
    "20%",
    "Oui.",
    "Alors,",
    "...",
    "«",
    "»",
    "_",
    "#",
    "a|b",
    "tracteur",
    "l'eau",
    "=1",
    "é",
]


@st.composite
def sentences(draw, name):
    words = draw(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=12))
    sentence = with_deps(plain_sentence(" ".join(words), name))
    nodes = list(sentence.words)
    for after in sorted(draw(st.sets(st.integers(0, len(nodes)), max_size=2)), reverse=True):
        parent = draw(st.integers(1, len(sentence.words)))
        nodes.insert(after, Word(f"{after}.1", "zéro", upos="PRON", deps=f"{parent}:nsubj"))
    mentions = []
    for _ in range(draw(st.integers(0, 6))):
        first = draw(st.integers(0, len(nodes) - 1))
        span = list(range(first, min(len(nodes), first + draw(st.integers(1, 5)))))
        if len(span) > 2 and draw(st.integers(0, 3)) == 0:
            del span[1]
        entity = f"e{draw(st.integers(1, 5))}"
        new = Mention(
            entity, tuple(span), draw(st.sampled_from(span)), {"etype": "person"} if entity == "e1" else {}
        )
        is_valid = all(m.words != new.words and not (m.entity == entity and m.crosses(new)) for m in mentions)
        if is_valid and reads_back([*mentions, new]):
            mentions.append(new)
    return replace(sentence, words=tuple(nodes), mentions=tuple(sorted(mentions, key=reading_order)))


@st.composite
def documents(draw):
    found = [draw(sentences(f"doc-{n}")) for n in range(draw(st.integers(1, 6)))]
    entities = sorted({mention.entity for sentence in found for mention in sentence.mentions})
    unlinked = set(entities)

    def linked(mention):
        if mention.entity not in unlinked:
            return mention
        unlinked.remove(mention.entity)
        others = draw(st.permutations([e for e in entities if e != mention.entity]))[
            : draw(st.integers(0, 2))
        ]
        if len(others) == 2:
            return replace(mention, split_antecedents=tuple(others))
        return replace(mention, bridges=tuple(Bridge(other, "part") for other in others))

    speakers = st.sampled_from(draw(st.sampled_from([[None], ["Anne", "Luc", "Zoé", None]])))
    found = [sentence.with_comment("speaker", draw(speakers)) for sentence in found]
    return Document("doc", tuple(replace(s, mentions=tuple(map(linked, s.mentions))) for s in found))


@st.composite
def garbled(draw, document):
    """Its text with edits, loops, gaps, swaps, overlaps, sentence breaks and changes of speaker."""
    turns = [[form for form, _ in sentence.tokens()] for sentence in document.sentences]
    for at in draw(st.sets(st.integers(0, len(turns) - 1), max_size=2)):
        # The turn is written inside the one before it, or before it altogether.
        cut = draw(st.integers(0, len(turns[at - 1])))
        turns[at - 1][cut:cut], turns[at] = ["\n", *turns[at], "\n"], []
    words = [word for turn in turns for word in turn]
    for _ in range(draw(st.integers(0, 8))):
        at, size = draw(st.integers(0, len(words))), draw(st.integers(1, 5))
        part, noise = words[at : at + size], draw(st.sampled_from(NOISE + VOCABULARY[7:]))
        words[at : at + size] = draw(
            st.sampled_from(
                [
                    [],
                    part[1:],
                    [noise, *part],
                    [noise, *part[1:]],
                    part * 6,
                    part[2:] + part[:2],
                    ["\n", *part],
                    [".", "Puis", *part],
                ]
            )
        )
    speakers = st.sampled_from([None, None, "A", "B"])
    lines = " ".join(words).split("\n")
    times = [(n, n + draw(st.integers(0, 3))) for n in range(len(lines))]
    times = times if draw(st.booleans()) else [(None, None)] * len(lines)
    segments = (Segment(line, *own, speaker=draw(speakers)) for line, own in zip(lines, times, strict=True))
    return Transcript(tuple(segments), "rec")
