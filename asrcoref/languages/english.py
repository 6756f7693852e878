"""English, tokenised as in UD's GUM: `don't` = `do` `n't`, and hyphens apart except after a prefix."""

from asrcoref.languages.numerals import Numerals
from asrcoref.languages.profile import Language, word_set

_PREFIX = "anti|co|de|e|ex|inter|mid|multi|non|post|pre|pro|re|semi|sub|un|uh|mm"
_DETERMINERS = word_set("a an the this that these those my your his her its our their")

ENGLISH = Language(
    code="en",
    telltales=word_set("the and you that it this with have they what she there yeah are be"),
    abbreviations=word_set("mr. mrs. ms. dr. prof. st. jr. sr. vs. etc. inc. mt."),
    token_boundary=rf"(?<=\w)(?<!\b(?:{_PREFIX}))(?=-\w)|(?<=\w-)(?<!\b(?:{_PREFIX})-)(?=\w)",
    contractions={"gonna": "gon na", "wanna": "wan na", "gotta": "got ta", "cannot": "can not"},
    clitic="n't|'(?:s|m|re|ll|ve|d)",
    spoken={
        # Clitics keep their letters, since some transcribers write `we're` as `were`.
        **{"n't": "nt", "em": "them"},
        **{"ca": "can", "wo": "will", "gon": "going", "wan": "want", "na": "to", "ta": "to", "ok": "okay"},
        **{"mr": "mister", "dr": "doctor", "etc": "et cetera", "cause": "because"},
        **{"%": "per cent", "percent": "per cent", "$": "dollars", "£": "pounds", "€": "euros", "&": "and"},
        **{"prof": "professor", "°": "degrees", "°c": "degrees", "°f": "degrees", "m²": "square metres"},
        **{"km": "kilometres", "kg": "kilos", "cm": "centimetres", "km²": "square kilometres"},
    },
    units={
        **{"m": "metres", "mm": "millimetres", "g": "grams", "lb": "pounds", "lbs": "pounds", "oz": "ounces"},
        **{"ft": "feet", "mph": "miles per hour", "min": "minutes", "ml": "millilitres", "l": "litres"},
    },
    magnitudes=word_set("thousand million billion trillion"),
    numerals=Numerals(
        ordinal_suffix="st|nd|rd|th",
        years=range(1100, 2100),
        rewrites=(
            (r"(?<=\d),(?=\d{3}\b)", ""),
            (r"(?<=\d)\.(?=\d)", " point "),
            (r"(?<=\d):00$", " o'clock"),
            (r"(?<=\d):0(?=\d)", " oh "),
        ),
    ),
    sounds=(
        ("^(?:two|too)$", "to"),
        ("^their$", "there"),
        ("^k(?=n)|^w(?=r)|(?<=.)gh|(?<=w)h", ""),
        ("ph", "f"),
        ("c(?=[eiy])|z", "s"),
        ("ck|c(?!h)|q", "k"),
        ("e[ea]|ie|y", "i"),
        ("ou|oo|ew", "u"),
        (r"(.)\1", r"\1"),
        ("(?<=...)e$", ""),
    ),
    fillers=word_set("uh um uhm er erm ah oh eh hm hmm mm mhm huh"),
    verbs=word_set("is am are was were has had have do does did see sees use hear"),
    determiners=_DETERMINERS,
    standalone=word_set("this that these those her"),
    connectives=word_set("of to in on at for by with from and or"),
    coordinators=word_set("and or nor"),
    clause_openers=word_set("but so because anyway yeah yes okay"),
    answers=word_set("yes yeah no well okay anyway"),
    doubled=word_set("that had"),
    pronouns=word_set("i you he she it we they me him us them who whom which what there here"),
    anaphors=word_set("he him his she her hers it its they them their theirs"),
    masculine=word_set("he him his himself"),
    feminine=word_set("she her hers herself"),
    alike=(
        _DETERMINERS,
        word_set("it this that"),
        word_set("he she"),
        word_set("him them"),
        word_set("who which that"),
        *map(word_set, ("nt not", "m am", "re are", "ll will", "ve have", "s is has", "d would had")),
    ),
    credits=(
        "subtitles by the Amara.org community",
        "thanks for watching",
        "thank you for watching",
        "please subscribe to my channel",
        "like and subscribe",
    ),
)
