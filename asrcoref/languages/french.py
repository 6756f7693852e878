"""French, tokenised as in the ANCOR-ASR gold: `l'` `eau`, `Est` `-ce`, `-t-il`, `fois-ci`, `du` = `de le`."""

from asrcoref.languages.numerals import Numerals
from asrcoref.languages.profile import Language, word_set
from asrcoref.languages.reference import Reference

_ENCLITIC = "ce|je|tu|ils?|elles?|on|nous|vous|moi|toi|lui|leur|les?|la|là|en|y"
# With the capitals that earlier sound rules write: the `om` of `moment` is not nasal before `A`.
_VOWEL = "aeiouyéèêëàâîïôûùAEIO"

_DETERMINERS = word_set(
    "le la les un une ce cet cette ces mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs"
)

_UNITS, _TEENS = (
    "un deux trois quatre cinq six sept huit neuf".split(),
    "onze,douze,treize,quatorze,quinze,seize,dix sept,dix huit,dix neuf".split(","),
)
# The numerals of Belgium and Switzerland.
_REGIONAL = {
    **{"septante": "soixante dix", "nonante": "quatre vingt dix"},
    **{"septante et un": "soixante et onze", "nonante et un": "quatre vingt onze"},
    **{f"septante {unit}": f"soixante {teen}" for unit, teen in zip(_UNITS, _TEENS, strict=True)},
    **{f"nonante {unit}": f"quatre vingt {teen}" for unit, teen in zip(_UNITS, _TEENS, strict=True)},
    **dict.fromkeys(("huitante", "octante"), "quatre vingt"),
}

# Before these, a verb of saying has an object or a clause, and quotes nothing.
_NO_QUOTE = r"(?! (?:que|qu'(?! est)|de|d'|ça|cela|ce|rien|pas|jamais|quelque|-\S+) )"
_REFERENCE = Reference(
    first_person=word_set("je j' me m' moi moi-même mon ma mes"),
    second_person=word_set("tu te t' toi toi-même ton ta tes vous vous-même votre vos"),
    not_personal=(
        "mon dieu|ma foi|ma parole|m' (?:sieur|dame)|rendez vous"
        "|(?:le|un|ce|son|mon|votre|même|bon) (?:ton|moi)|t' (?:ils?|elles?|on)|(?:est|a) tu"
        "|vous (?:tous|toutes|deux|trois|autres)|entre vous|(?:dire|dit|dis|disent|disait) (?:tu|vous) à"
    ),
    quotative=(
        "(?<!(?:autrement|ceci|cela|ça|proprement|comme on|ça me|ai|avons|avez|aviez|as) )"
        f"(?:dit|disait|disent|disaient|dira|diront|dirait|répond|répondu|répondait|crié){_NO_QUOTE}"
    ),
    own_quotative=(
        f"(?:je (?:lui |leur |me )?(?:dis|disais)|(?<!vous )(?:ai|avais) (?:dit|répondu)){_NO_QUOTE}"
    ),
    generic="(?:quand|lorsque|dès que|chaque fois que|si) (?:vous|tu|t')|vous avez (?:des gens|ceux|celui)",
    addressing=(
        "(?:si )?(?:vous (?:le )?(?:voulez|savez|voyez|comprenez|permettez)|tu (?:veux|sais|vois|comprends))"
        "|il (?:vous|te) pla[iî]t|je (?:\\S+ )?(?:vous|te|t')"
    ),
    introduction=(
        "je (?:m' appelle|me nomme|me prénomme)|mon (?:pré)?nom (?:est|(?:, )?c' est)"
        "|je suis(?= (?:monsieur|madame|mademoiselle) )"
        "|(?<=(?:bonjour|bonsoir|salut) (?:, )?)moi (?:, )?c' est"
    ),
    relatives=word_set("qui que qu' dont où lequel laquelle lesquels lesquelles"),
    pro_forms=word_set(
        "celui celle ceux celles celui-ci celle-ci ceux-ci celles-ci ci là ici là-bas quelqu'un chacun "
        "chacune tout toute tous toutes autre autres certains certaines plusieurs beaucoup aucun aucune "
        "rien même mêmes lui-même elle-même eux-mêmes elles-mêmes nous-mêmes mien mienne sien sienne nôtre "
        "vôtre uns unes quelque quelques chose des deux trois s'"
    ),
    indefinites=word_set("un une des de d' quelques plusieurs aucun chaque"),
    possessives=word_set("mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs"),
    titles=word_set("monsieur madame mademoiselle m. mme mme. mlle mlle. docteur dr dr. maître"),
    particles=word_set("de d' du des le la l' les en sur sous van von -"),
    roles=word_set(
        "mari femme époux épouse fils fille père mère frère sœur soeur oncle tante cousin cousine neveu "
        "nièce grand-père grand-mère petit-fils petite-fille beau-père belle-mère beau-frère belle-sœur "
        "gendre ami amie copain copine compagnon compagne voisin voisine collègue patron patronne directeur "
        "directrice maire président présidente professeur médecin aîné aînée"
    ),
    set_phrases=(
        "(?:pour|à|en) (?:le|ce|un) moment|pour l' instant"
        "|par (?:exemple|conséquent|contre|hasard|cœur|rapport)"
        "|en (?:fait|effet|général|principe|somme|particulier|train|réalité|ce sens|tout cas|même temps)"
        "|à (?:le (?:fond|contraire|moins|début|lieu)|la (?:fois|fin|suite|rigueur|limite)|cause|côté)"
        "|à peu près|de (?:le (?:coup|reste)|temps en temps|(?:toute|la même) (?:façon|manière)|façon)"
        "|tout (?:le temps|le monde)"
        "|(?:un|le|de|ce) point de vue|dans (?:la mesure|le fond|l' ensemble|ce cas|le sens)|tout à l' heure"
        "|à (?:mon|votre|ton) avis|d' (?:accord|ailleurs|habitude|abord)|sans doute|(?:une|des) fois|le fait"
        "|l' (?:impression|air|habitude|occasion)|(?:quelque|autre|la même) chose|(?:les|des|de) choses"
    ),
)

FRENCH = Language(
    code="fr",
    telltales=word_set("je vous nous est et pas une des les ce ça dans pour avec mais oui elle"),
    abbreviations=word_set("m. mm. mme. mlle. dr. pr. prof. mgr. st. ste. etc. cf. av. apr. env. bd."),
    token_boundary=(
        r"(?<=(?:^|['-])(?:[cçdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)')"
        rf"|(?<!-t)(?=(?:-t)?(?:-(?:{_ENCLITIC}))+$)"
    ),
    unbroken=word_set(
        "c'est-à-dire l'on rendez-vous chez-moi chez-soi m'as-tu-vu qu'en-dira-t-on main-d'œuvre "
        "main-d'oeuvre chef-d'œuvre chef-d'oeuvre hors-d'œuvre hors-d'oeuvre"
    ),
    contractions={
        "du": "de le",
        "au": "à le",
        "aux": "à les",
        "duquel": "de lequel",
        "desquels": "de lesquels",
        "desquelles": "de lesquelles",
        "auquel": "à lequel",
        "auxquels": "à lesquels",
        "auxquelles": "à lesquelles",
    },
    spoken={
        # `des` is split only where the human text splits it, but is always compared as two words.
        "des": "de les",
        **{f"{letter}'": f"{letter}e" for letter in "cdjlmnst"},
        **{f"{stem}qu'": f"{stem}que" for stem in ("", "jus", "lors", "puis", "quoi", "quel", "pres")},
        **{"ç'": "ça", "ca": "ça", "m.": "monsieur", "mr": "monsieur", "mme": "madame", "dr": "docteur"},
        **{
            "mlle": "mademoiselle",
            "st": "saint",
            "ste": "sainte",
            "etc": "et cetera",
            "etcetera": "et cetera",
        },
        **{"%": "pour cent", "pourcent": "pour cent", "€": "euros", "$": "dollars", "&": "et", "+": "plus"},
        **{
            "°": "degrés",
            "km": "kilomètres",
            "kg": "kilos",
            "cm": "centimètres",
            "h": "heures",
            "ouais": "oui",
        },
        **{"pr": "professeur", "mgr": "monseigneur", "bd": "boulevard", "n°": "numéro", "°c": "degrés"},
        **{"£": "livres", "m²": "mètres carrés", "km²": "kilomètres carrés", "m³": "mètres cubes"},
        "cm²": "centimètres carrés",
    },
    units={
        **{"m": "mètres", "mm": "millimètres", "m2": "mètres carrés", "m3": "mètres cubes", "ha": "hectares"},
        **{"g": "grammes", "mg": "milligrammes", "t": "tonnes", "l": "litres", "cl": "centilitres"},
        **{"ml": "millilitres", "min": "minutes", "mn": "minutes", "s": "secondes", "eur": "euros"},
        **dict.fromkeys(("f", "fr", "frs", "ff", "chf"), "francs"),
    },
    regional=_REGIONAL,
    numerals=Numerals(
        ordinal_suffix="(?:i?[eè]me|[eè]re|er|re|e)s?",
        rewrites=(
            (r"^000$", "mille"),
            (r"(?<=\d)\.(?=\d{3}\b)", ""),
            (r"(?<=\d)[,.](?=\d)", " virgule "),
            (r"(?<=\d)[h:]00$|(?<=\d)h$", " heures"),
            (r"(?<=\d)[h:]0?(?=\d)", " heures "),
        ),
    ),
    sounds=(
        ("œ", "oe"),
        ("aient$", "ait"),
        ("^(?:est?|et|ai[est]?|aient)$", "E"),
        ("^([cdlmst])es$", r"\1E"),
        ("^eu[est]*$", "u"),
        ("(?<=..)(?:er|ez|et)s?$", "E"),
        ("(?<=.)[sx]$", ""),
        ("(?<=.)[tdp]$|(?<=[ao]n)[cg]$", ""),
        ("e?au|ô", "O"),
        ("ph", "f"),
        ("s?ch", "S"),
        ("h", ""),
        ("s?c(?=[eiyéèêE])|ç|t(?=ion)", "ss"),
        ("qu?|ck?", "k"),
        ("ge(?=[aoO])|g(?=[eiyéèêE])", "j"),
        ("gu(?=[eiéèêE])", "g"),
        (f"(?<=[{_VOWEL}])s(?=[{_VOWEL}])", "z"),
        ("y", "i"),
        (f"[ae][nm](?![nm{_VOWEL}])", "A"),
        (f"(?:[ae]?i|u)[nm](?![nm{_VOWEL}])", "I"),
        (f"o[nm](?![nm{_VOWEL}])", "N"),
        ("o?eu", "e"),
        ("o[uùû]", "U"),
        ("[ae][iî]|[éèêë]|e(?=ll|tt|ss|rr|nn|[^aeiouAEIOUNéè\n]$)", "E"),
        ("O", "o"),
        (r"(.)\1", r"\1"),
        ("(?<=..)e$", ""),
    ),
    fillers=word_set("euh heu e hein ben bah beh bé hm hmm hum mh mhm mm mmh ah oh eh hé pff pf"),
    verbs=word_set("ai as a ont es est sont suis ait aie aient eu eut sait sais soit soient met mets va vas"),
    unstressed=word_set("ne t"),
    determiners=_DETERMINERS,
    partitives=word_set("de"),
    connectives=word_set("de à en et ou pour par sur sous dans avec sans chez"),
    coordinators=word_set("et ou ni"),
    clause_openers=word_set("alors mais donc parce puisque enfin car oui non bon voilà"),
    answers=word_set("oui non alors bon voilà enfin"),
    doubled=word_set("nous vous"),
    pronouns=word_set(
        "je tu il elle on nous vous ils elles me te se moi toi lui eux soi y en "
        "ça cela ceci qui que quoi dont où"
    ),
    anaphors=word_set("il ils elle elles le la l' les lui leur eux y en ce c' ç' ça cela"),
    masculine=word_set("il ils le eux"),
    feminine=word_set("elle elles la"),
    alike=(
        _DETERMINERS,
        word_set("ce ça cela ceci"),
        word_set("celui celle ceux celles"),
        word_set("il ils elle elles"),
        word_set("il ils y i"),
        word_set("on nous"),
        word_set("qui que"),
        word_set("le la les lui leur"),
    ),
    credits=(
        "sous-titres réalisés par la communauté d'Amara.org",
        "sous-titres réalisés para la communauté d'Amara.org",
        "la communauté d'Amara.org",
        "sous-titres par Amara.org",
        "sous-titrage Société Radio-Canada",
        "sous-titrage ST' 501",
        "sous-titrage FR",
        "sous-titrage MFP",
        "SousTitreur.com",
        "merci d'avoir regardé",
        "j'espère que vous avez apprécié cette vidéo",
        "abonnez-vous à la chaîne",
        "n'oubliez pas de vous abonner",
    ),
    reference=_REFERENCE,
)
