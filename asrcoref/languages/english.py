"""English, tokenised as in UD's GUM: `don't` = `do` `n't`, and hyphens apart except after a prefix."""

from asrcoref.languages.numerals import Numerals
from asrcoref.languages.profile import Language, word_set
from asrcoref.languages.reference import Reference

_PREFIX = "anti|co|de|e|ex|inter|mid|multi|non|post|pre|pro|re|semi|sub|un|uh|mm"
_DETERMINERS = word_set("a an the this that these those my your his her its our their")

_NO_QUOTE = "(?! (?:that|it|this|so|something|anything|nothing|what|how|if|about) )"
_SAID = "said|says|(?:'s|is|was|were|'re|are|'m) (?:just |all )?like ,"
_REFERENCE = Reference(
    first_person=word_set("i me my mine myself"),
    second_person=word_set("you your yours yourself ya"),
    not_personal=(
        "my (?:god|gosh|goodness)|(?:an?|the|coal|gold) mine|(?:war|part|chapter|phase) i"
        "|(?:(?:all|both|some|many|any|each|those|one) of you)|you (?:guys|all|two|both|folks|people)"
    ),
    quotative=f"(?<!(?:i|you|it|that|which|there|being) )(?:{_SAID}){_NO_QUOTE}|they say{_NO_QUOTE}",
    own_quotative=f"(?<!(?:like|as) )i (?:{_SAID}){_NO_QUOTE}",
    generic="(?:if|when|whenever|whether|once|unless) you|you (?:can|ca n't|have to|got ta|got to|must)",
    addressing="thank you|(?:as )?you (?:said|mentioned|mean)",
    introduction="my name (?:is|'s)|i (?:am|'m) called|(?<=^ )call me|i (?:am|'m)(?= (?:mr|mrs|ms|dr)\\b)",
    relatives=word_set("who whom whose which that where"),
    pro_forms=word_set(
        "one ones other others another some any all both each many most few something anything everything "
        "nothing someone anyone everyone somebody anybody everybody nobody himself herself itself ourselves "
        "themselves hers ours theirs em two three"
    ),
    indefinites=word_set("a an some any many several every no"),
    possessives=word_set("my your his her its our their"),
    titles=word_set("mr mr. mrs mrs. ms ms. miss mister dr dr. doctor professor prof. sir"),
    particles=word_set("of the de van von upon & -"),
    roles=word_set(
        "husband wife son daughter father mother dad mom mum brother sister uncle aunt cousin nephew niece "
        "grandfather grandmother grandson granddaughter friend boyfriend girlfriend partner neighbour "
        "neighbor colleague boss director mayor president teacher doctor guest host"
    ),
    set_phrases=(
        "(?:at|for) the moment|for (?:example|instance)"
        "|in (?:fact|general|a way|a sense|any case|other words)|(?:at the same|all the) time|by the way"
        "|of course|on the other hand|at the end of the day|the fact|a (?:lot|bit|little bit)"
        "|(?:kind|sort) of thing|(?:things|stuff) like that|in terms|point of view"
    ),
)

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
    reference=_REFERENCE,
)
