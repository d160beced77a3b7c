"""The words for a two-way outcome, a unit's fate, a row of totals and no value at all, as `plain` text."""

from collections.abc import Set

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "\\n", "<na>"})
# As `label_key` gives them, which is with no spaces.
TOTALS = (
    *("total", "total:", "totals", "grandtotal", "subtotal", "sum", "gesamt", "gesamtergebnis", "summe"),
    *("totalgénéral", "totalgeneral", "totale", "totaal", "итого", "合計", "総計", "合计", "总计", "합계"),
)
_PAIRS = [
    pair.split("/")
    for language in (
        "true/false yes/no y/n heads/tails head/tail success/failure pass/fail passed/failed",
        "wahr/falsch ja/nein vrai/faux oui/non verdadero/falso sí/no sim/não",
    )
    for pair in language.split()
]
_OUTCOMES = {yes: 1.0 for yes, _ in _PAIRS} | {no: 0.0 for _, no in _PAIRS} | {"h": 1.0, "f": 0.0}
_COIN = {"h", "heads", "head", "tails", "tail"}
_TRUTH = {"f", "false", "true"}
_FAILED = "failure,failures,failed,fail,broken,broke,dead,died,death,ausfall,ausgefallen"
_SURVIVED = (
    "success,passed,pass,ok,running,working,operating,alive,survived,survivor,censored,censor,suspended,"
    "suspension,end,end of observation,still running,still working,in service,no failure,not failed,unfailed,"
    "right censored,right-censored,intakt"
)
# Where failures are what is counted, "failure" is the event.
FATES = dict.fromkeys(_FAILED.split(","), 1.0) | dict.fromkeys(_SURVIVED.split(","), 0.0)
# The words by which a heading says whose fate it marks or counts.
_NAMES_OF_SURVIVORS = (
    "censored,suspended,suspension,suspensions,running,survived,survivor,survivors,surviving,alive,unfailed,"
    "passed,pass,ok,working,intact,runout,success,zensiert,censuré,censurado"
)
FAILURE_NAMES = frozenset({*_FAILED.split(","), "fails", "deaths", "uncensored"})
SURVIVOR_NAMES = frozenset(_NAMES_OF_SURVIVORS.split(","))
# Unlike yes and no, these say what happened, so a heading can ask for either side to be counted.
NAMED_YESES = ("pass", "passed", "success", "heads", "head", "h")
NAMED_NOES = ("fail", "fails", "failed", "failure", "failures", "tails", "tail")
# Life data marks a failure F, beside S for suspended, C for censored, R for running or P for passed.
FATE_LETTERS = {"f": 1.0} | dict.fromkeys("scrp", 0.0)


def is_word(text: str) -> bool:
    return text in _OUTCOMES or text in FATES or text == "t"


def is_pair(words: Set[str]) -> bool:
    """Whether they are a word and its opposite, and no more."""
    return any(words == set(pair) for pair in (*_PAIRS, ["h", "t"]))


def spelled_alike(word: str) -> set[str]:
    """The word and its opposites: what a column that holds it would go on to hold."""
    pairs = (*_PAIRS, ["h", "t"], ["t", "f"], FATES)
    return {word}.union(*(pair for pair in pairs if word in pair))


def outcome_words(seen: Set[str], *, counts_failures: bool = False) -> dict[str, float]:
    """1 or 0 for each word, in a column that holds the words `seen`.

    T is tails beside heads and true beside false, and otherwise has no value. Among failures, F is false
    beside T or TRUE, and otherwise a failure.
    """
    is_coin, is_truth = bool(seen & _COIN), bool(seen & _TRUTH)
    is_clear = "f" not in seen if is_coin else is_truth
    words = _OUTCOMES | ({"t": float(not is_coin)} if is_clear else {})
    if not counts_failures:
        return words
    return words | FATES | ({} if seen & {"t", "true", "false"} else FATE_LETTERS)


def counting_noes(words: dict[str, float]) -> dict[str, float]:
    """With 1 for fail or tails, and 0 for pass or heads. Yes and no stay as they are."""
    sides = {*NAMED_YESES, *NAMED_NOES, *(["t"] if words.get("t") == 0 else [])}
    return {word: 1 - value if word in sides else value for word, value in words.items()}
