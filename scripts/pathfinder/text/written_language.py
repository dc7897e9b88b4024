"""Telling which of Snowball's languages a text is written in, by its script and its commonest words."""

import re
import unicodedata
from collections import Counter

from pathfinder.text.stemming import ENGLISH

# For each script, its languages with their commonest words. The first is assumed when the words don't tell.
_COMMON_WORDS = {
    "LATIN": {
        ENGLISH: "the of and to in is a that for it with as was on are be by this not or from at an have "
        "which if can will has i do we you no so",
        "basque": "eta da ez ere bat du izan dira zen baina edo bere hau dute zuen behar beste egin dago",
        "catalan": "de la i el a en que les els per del amb un una és al no es més dels com va són també",
        "czech": "a se na v je že to s z do o pro i ve k jako by ale jsou nebo které který byl při také od",
        "danish": "og i at det er en til af på med for den som de ikke der har et fra blev kan efter også "
        "være hvad mellem meget ud op nogle sig",
        "dutch": "de het een van en in is dat op te voor met zijn niet die aan er ook als door worden "
        "wordt naar bij uit werd",
        "esperanto": "la kaj de en estas al ne por kun ke kiu estis ankaŭ aŭ sed pri el tiu kiel ĝi",
        "estonian": "ja on ei et oli ka kui mis see ning oma aga või kes siis seda ta veel nii selle kuid",
        "finnish": "ja on ei että oli se hän myös kun mutta ovat tai joka sen kuin ole jotka sekä mukaan "
        "tämä voi jos vuonna kanssa",
        "french": "de la le les et des en un une du est que dans pour qui au sur par pas il ne avec ce "
        "sont aux à l d été",
        "german": "der die und in den von zu das mit sich des auf für ist im dem nicht ein eine als auch es "
        "an werden aus wird sind bei wurde",
        "hungarian": "a az és hogy nem is egy van meg de volt csak már vagy mint még ez azt szerint között",
        "indonesian": "yang dan di dengan untuk dari ini itu dalam tidak pada adalah akan ke juga oleh atau",
        "irish": "an na agus a ar is i go le sa ag bhí tá ní atá seo sin ó chun leis bhfuil mar",
        "italian": "di e il la che in a per un è del della non le si con una i da sono dei nel gli alla "
        "delle anche più l",
        "lithuanian": "ir yra kad su į iš buvo tai kaip bet ar apie nuo jo taip savo arba per dėl iki",
        "norwegian": "og i det er en til av på med for den som de ikke å har et fra ble kan etter også "
        "være hva mellom mye ut opp noen seg at",
        "polish": "i w na z się nie do to że jest o a jak od przez dla są po oraz ale lub który które był",
        "portuguese": "de a o que e do da em um para é com não uma os no se na por mais as dos como foi ao "
        "das são",
        "romanian": "de și şi în a la cu din pe care este un o nu pentru să se mai au fost sunt al că",
        "serbian": "i je u se na da za su od sa a koji kao ili što iz nije bio koje će biti ali",
        "sesotho": "le ho ka ea ya ba a e ha ke hore tse sa li di tsa kapa empa bakeng ena",
        "spanish": "de la que el en y a los del se las por un para con no una su al es lo como más fue son",
        "swedish": "och i att det är en till av på med för den som de inte har ett från var kan om också",
        "turkish": "ve bir bu da de için ile olarak çok daha en olan gibi ne ama veya kadar sonra her değil",
    },
    "CYRILLIC": {
        "russian": "и в не на что с по как это из к он был для от",
        "serbian": "и је у се на да за су од са који као или што из није",
    },
    "ARABIC": {"arabic": "في من على أن إلى عن التي الذي هذا مع", "persian": "در به از که این را با است برای"},
    "DEVANAGARI": {"hindi": "के है में की और से का को हैं", "nepali": "र छ हो पनि छन् गर्न भएको थियो लागि"},
    "ARMENIAN": {"armenian": ""},
    "GREEK": {"greek": ""},
    "HEBREW": {"yiddish": ""},
    "TAMIL": {"tamil": ""},
}
_SAMPLE_LENGTH = 1000
_SEPARATORS = re.compile(r"[\s.,;:!?'’\"()«»،।]+")
_FEWEST_CLUES = 2


def detect(text: str) -> str:
    """Return the language of a text, judged from its start and its middle. The default is English."""
    middle = max(_SAMPLE_LENGTH, len(text) // 2)
    sample = f"{text[:_SAMPLE_LENGTH]} {text[middle : middle + _SAMPLE_LENGTH]}"
    counts = Counter(_SEPARATORS.split(sample.lower()))
    best, best_score = ENGLISH, 0.0
    for script, languages in _COMMON_WORDS.items():
        for language, words in languages.items():
            clues = counts.keys() & words.split()
            # Many different words tell more than one that is repeated, which may be a variable or a name.
            score = sum(counts[word] ** 0.5 for word in clues)
            if score > best_score and (len(clues) >= _FEWEST_CLUES or script != "LATIN"):
                best, best_score = language, score
    return best


def of_word(word: str, text_language: str) -> str | None:
    """Return the language to stem a word in: the text's if it is written in that script, or the script's own.

    Returns None for a script that Snowball doesn't stem.
    """
    script = unicodedata.name(word[0], "").partition(" ")[0]
    languages = _COMMON_WORDS.get(script, {})
    if text_language in languages:
        return text_language
    return next(iter(languages), None)
