"""The words inside an answer: a yes or no, labels, and what qualifies a formula."""

import re
from string import ascii_lowercase

from fourdmem_harness.maths import words as w
from fourdmem_harness.maths.notation import outline, spelling
from fourdmem_harness.maths.sentences import Sentence, asserts, split_words
from fourdmem_harness.maths.values import NUMBER_SETS, Domain, Reply

VARIABLE = r"(?:[A-Za-z]|\\[A-Za-z]+)(?:_\w|_\{[^{}]*\})?'*"
QUALIFIER = r"for|where|with|such that|if and only if|iff?|when(?:ever)?"

_SYNONYMS = {
    r"(?:there (?:is|are) )?no (?:(?:real|integer|such) )*(?:solutions?|roots?)(?: exists?)?": "⦃⦄",
    r"(?:the )?empty set|无解|空集": "⦃⦄",
    r"all real(?:s| numbers)": "ℝ",
    r"(?:the )?(?:constant )?zero (?:function|polynomial)": "0",
    r"dne": "does not exist",
    r"(?:the \w+|it) converges|convergent": "converges",
    r"(?:the \w+|it) diverges|divergent": "diverges",
}
_REPLY = re.compile(
    r"(?i)(?:(?P<yes>yes|true|(?:it is )?possible$)|no|false)(?:$| ?[,.!;:-] ?)"
    r"|no (?=such\b|.*\bexists?\b)"
    r"|there (?:is|are|exists?) no\b|there do(?:es)? not exist|(?:it is )?(?:not |im)possible$"
)
_NUMBERINGS = (ascii_lowercase, "123456789", ["i", "ii", "iii", "iv", "v"], ["I", "II", "III"])
_DESCRIBING = w.words(
    "for all the only any every either of form given by with where such that those solution"
    " function polynomial pair triple tuple quadruple constant linear quadratic identity ordered"
    " unique number value exactly namely option choice line both"
)
_DECLARING = w.words("all any every each some a an fixed arbitrary constant number is are value")
_SETS = dict(zip(("real", "integer", "natural", "rational", "complex"), NUMBER_SETS, strict=True))
_SIGNS = {"positive": ">0", "nonnegative": "≥0", "nonzero": "≠0", "+": ">0", "≥1": ">0"}


def unquoted(text: str) -> str:
    return " ".join(re.sub("[“”]", " ", text).split())


def synonym(phrase: str) -> str | None:
    found = (meaning for said, meaning in _SYNONYMS.items() if re.fullmatch(said, phrase.lower()))
    return next((meaning for meaning in found if meaning != phrase), None)


def reply(text: str) -> Reply | None:
    """A yes or a no, if nothing in the rest of the text could take it back."""
    text = unquoted(text)
    if not (opening := _REPLY.match(text)):
        return None
    rest = Sentence(text[opening.end() :])
    said = [word for word in rest.words if word != "§"]
    states = any(
        w.is_verb(word) or word in ("can", "cannot", "not") or re.search("s$|possible|exist", word)
        for word in said
    )
    states = states or all(w.is_known(word) or word == "never" for word in said)
    hedges = {
        *w.SECOND_THOUGHTS,
        *w.CONDITIONS,
        *["yes", "?", "i", "only", "answer", "tell", "know", "doubt"],
    }
    against = r"(?i)\bno ?(?:[,.!;]|$)|^(?:true|false)\b" + r"|\b(?:not |im)possible" * bool(
        opening["yes"]
    )
    if (
        (said and not states and re.search(r"\W\W|[^\w ]", opening[0]))
        or (hedges - {"could"}).intersection(said)
        or re.search(against, text[opening.end() :])
    ):
        return None
    empty = w.NEGATIONS | w.words("exist exists do does possible impossible")
    names = {
        word.removesuffix("s") for word in rest.words if not (w.is_known(word) or word in empty)
    }
    values = {"".join(spelling(value)) for value in rest.values.values() if re.search(r"\d", value)}
    return Reply(bool(opening["yes"]), frozenset(filter(w.is_word, names)).union(values))


def labelled_parts(text: str) -> list[str]:
    """The parts of "(a) 6, (b) 11" or "1. Yes 2. No"."""
    if not re.match(r"(?:“?Part )?“? ?\(? ?“?[a1iI]”? ?[).:]", text):
        return []
    text = unquoted(text)
    for numbering in _NUMBERINGS:
        parts, rest = [], text
        for label in numbering:
            cut = re.split(
                rf"(?:^|[,;. ]+(?:and )?)(?:Part )?(?:\( ?{label} ?\):?|{label}(?:\)|[.:] ))",
                rest,
                maxsplit=1,
            )
            if len(cut) == 1:
                break
            parts.append(cut[0].strip())
            rest = cut[1]
        if len(parts) > 1 and not parts[0]:
            return [*parts[1:], rest.strip()]
    return []


def restatement(text: str) -> str | None:
    """What follows "that is", where a description in words comes before it."""
    said = re.fullmatch(
        r"([A-Za-z]{3,} [a-z]{2,} .*?),? (?:that is,?|i\.e\.,?|namely) (.+)", unquoted(text)
    )
    doubted = said and (w.DOUBTS - {"or"}).intersection(split_words(said[1]))
    return said[2] if said and not doubted else None


def introduction(text: str) -> tuple[str, Domain, str] | None:
    """The label, the domain and the rest, if the words that open a text only introduce a value.

    "Minimum: 3" has a label, and "all integers n ≥ 6" a domain.
    """
    text, label = unquoted(text), ""
    if said := re.fullmatch(r"([^\W\d_][^:=]*?) ?(:| is | are ) ?(.+)", text):
        lead = Sentence(said[1]).words
        if any(len(word) > 2 for word in lead) and asserts([*lead, "is"]):
            label, text = " ".join(word for word in lead if not w.is_known(word)), said[3]
        else:
            return None
    opening = re.match(r"(?:[A-Za-z-]{2,} )*", text)
    assert opening
    described = []
    for word in opening[0].lower().replace("-", "").split():
        if (word := word.removesuffix("s")) not in {*_DESCRIBING, *_SETS, *_SIGNS}:
            break
        described.append(word)
    rest = text.split(" ", len(described))[-1]
    if not (said or described) or not (said or re.search(r"[\d=<>≤≥(^]|^[A-H]$", rest)):
        return None
    return label, _domain(described), rest


def property_of(text: str) -> tuple[str, Domain] | None:
    """What "all odd positive integers n" and "n must be odd" both say, and the domain given."""
    said = [word.removesuffix("s") or word for word in unquoted(text).replace("-", "").split()]
    letters = {word for word in said if re.fullmatch("[b-z]", word) and word != "i"}
    if (
        len(letters) > 1
        or not (letters or said[:1] in (["All"], ["all"]))
        or re.search(r"[^\w“” -]|(?<!of )(?<!by )\b\d", unquoted(text))
    ):
        return None
    said = [word.lower() for word in said if word not in letters]
    idle = {*_DECLARING, *_DESCRIBING, *_SETS, *_SIGNS, "i", "must", "be", "for", "iff", "when"} - {
        "of"
    }
    kept = [
        word
        for word in said
        if word not in idle or word in ("linear", "quadratic", "constant", "some")
    ]
    if not (kept and w.is_name(kept[0]) and len(said) > len(kept)):
        return None
    return " ".join(kept), _domain(said)


def declaration(text: str) -> tuple[str, Domain, str] | None:
    """The variable, its domain and any further condition, as in "some integer n ≥ 2"."""
    plain = re.sub(r"\bnon[- ]", "non", unquoted(text)).replace(" in ", " ∈ ")
    said = re.fullmatch(
        rf"((?:[a-z]{{2,}} |a (?=[a-z]{{2}}))*)({VARIABLE})((?: [a-z]+)*)"
        r"(?: ?∈ ?([ℝℤℕℚℂRZNQC])(?:[_^]\{? ?(\+|[>≥] ?[01]) ?\}?)?)? ?([<>≤≥≠].*)?",
        plain,
    )
    if not said:
        return None
    described = [
        word.removesuffix("s") or word for word in (said[1] + said[3]).split() if word != "is"
    ]
    if not set(described) <= {*_DECLARING, *_SETS, *_SIGNS}:
        return None
    numbers = (said[4] or "").translate(str.maketrans("RZNQC", "".join(NUMBER_SETS)))
    sign, bound = (re.sub(" ", "", part or "") for part in (said[5], said[6]))
    if bound in (">0", "≥0", "≥1"):
        sign, bound = bound, ""
    domain = _domain(described, numbers, sign)
    return said[2], domain, f"{said[2]} {said[6]}" if bound else ""


def _domain(described: list[str], numbers: str = "", sign: str = "") -> Domain:
    numbers = next((_SETS[word] for word in described if word in _SETS), numbers)
    sign = next((word for word in described if word in _SIGNS), sign)
    if sign == "≥1" and numbers not in ("", "ℤ", "ℕ"):
        return Domain(numbers, sign)
    return (
        Domain("ℤ", _SIGNS.get(sign, sign) or ">0")
        if numbers == "ℕ"
        else Domain(numbers, _SIGNS.get(sign, sign))
    )


def has_words(text: str) -> bool:
    """Whether words of grammar stand outside its brackets, so that quotes only get in the way."""
    return bool(re.search(rf"\b(?:{QUALIFIER}|otherwise|as well as)\b", outline(unquoted(text))))
