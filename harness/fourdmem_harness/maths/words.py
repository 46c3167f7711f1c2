"""The vocabulary: which letters make a word, and what each known word does to a value.

A word that is in no list here may name a thing, and can do nothing else. So a gap in the lists of
harmless words leaves a right answer undecided, and does not let a wrong one through.
"""

import re
from fractions import Fraction
from string import ascii_lowercase


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTIONS = words(
    "sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan arccot arcsec arccsc asin acos"
    " atan arcsinh arccosh arctanh ln log exp abs floor ceil factorial gcd lcm max min det"
)
GREEK = words(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
    " upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
MATH_NAMES = FUNCTIONS | (GREEK - {"mu", "nu", "xi", "eta"}) | words("sqrt cbrt frac binom mod")
_SHORT_WORDS = words("is it of to so we be no or if in on at as an by my he me do up us am why try")

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {name: n for n, name in enumerate(_SMALL.split())} | {
    name: 10 * n for n, name in enumerate(_TENS.split(), 2)
}
_DENOMINATORS = "half third fourth fifth sixth seventh eighth ninth tenth"
_PARTS = {name: n for n, name in enumerate(_DENOMINATORS.split(), 2)} | {"quarter": 4}
NUMBER_WORDS = frozenset(_NUMBERS) | words("hundred thousand million billion dozen")

# Words that cannot name a thing. Next to a value, they are never accounted for.
OPERATORS = words(
    "plus minus less fewer than over under above below beyond between off divided multiplied twice"
    " double squared cubed factorial root roots power halves point mod modulo tens hundreds dozens"
    " thousands millions billions backwards upwards tops pi"
).union(_PARTS, (f"{part}s" for part in _PARTS), NUMBER_WORDS)
NEGATIONS = words(
    "not no never cannot neither nor none nothing nobody nowhere hardly except without"
)
CONDITIONS = words("if unless whether or either suppose assume assuming might could")
SECOND_THOUGHTS = words(
    "but however although though yet instead rather wait actually maybe perhaps possibly hmm sorry"
    " alternatively wrong incorrect mistake guess say says said claims believe believes"
)
DOUBTS = NEGATIONS | CONDITIONS | SECOND_THOUGHTS

# Words that are known to leave a value as it is.
ADVERBS = words(
    "so therefore thus hence then now still also just only simply exactly precisely approximately"
    " about around roughly indeed clearly always again finally originally currently initially"
    " ultimately altogether together consequently"
)
DETERMINERS = words("the a an each every all both this these those his her their its our my such")
PREPOSITIONS = words(
    "of in on at for from to by with per par after before among across during into"
)
VERBS = words(
    "be is are was were been has have had equal get got obtain give gave find found yield become"
    " make made take took need require leave left remain cost pay paid spend spent earn save owe"
    " buy bought sell sold use hold held contain own receive collect produce travel cover run ran"
    " walk drive drove read weigh measure score eat ate drink lose lost win won gain pass charge"
    " work last choose chose pick select bake write wrote count add fill keep kept lift"
    " see know conclude follow mean show shown deduce compute calculate determine think"
    " happen knit knitted es ist est"
)
CONFIRMATIONS = words(
    "yes correct right true final answer result solution option choice desired required expected"
    " consistent check checked checks out verify verified confirm confirms confirmed match matches"
    " satisfies satisfy sense done complete completes proof problem question condition conditions"
    " clear easy best exact hope helps help thanks thank you good qed double-checked and as that"
    " which it i we there here can will must should would let me us valid unique simplified form"
    " attained achieved reached satisfied end value"
)
_KNOWN = ADVERBS | DETERMINERS | PREPOSITIONS | CONFIRMATIONS
_PLURALS = words("people children men women feet teeth mice geese sheep fish deer dice pence")

_CHINESE = {
    "the answer is": "答案是 答案为 答案应该是 答案应为 答案就是 答案选 故选 应选",
    "choose": "选 选择",
    "so": "所以 因此 故 于是 综上 综上所述 即 则 那么",
    "is": "是 为 等于 有 共有 一共有 总共有 得 得到 解得 可得 需要 还剩 剩下 应该是",
    "is correct": "正确 是正确的",
    "option": "选项",
    "because": "因为 由于",
    "where": "其中",
    "and": "和 与 且 及 以及",
    "or": "或 或者 还是",
    "not": "不 不是 非 没 没有 错",
    "if": "如果 若 假设",
    "but": "但 但是 然而",
    "maybe": "可能 也许",
    "than": "大于 小于 超过 以上 以下 左右 至少 至多",
    "plus": "加 减 乘 除以 倍 分之 一半 的平方 的立方 的倒数 的相反数 负",
    "things": "不同 不等式 参加 平方米 平方厘米",
    ",": "， 、",
    ":": "：",
    ";": "；",
    ".": "。",
}
_ENGLISH = {old: new for new, olds in _CHINESE.items() for old in olds.split()}
_CHINESE_WORD = re.compile("|".join(sorted(_ENGLISH, key=len, reverse=True)))
HAN = "[\u4e00-\u9fff]"


def in_english(text: str) -> str:
    """Chinese words of grammar as English ones, with spaces around the rest."""
    if text.isascii():
        return text

    def english(word: re.Match[str]) -> str:
        return f" {new} " if (new := _ENGLISH[word[0]])[0].isalpha() else f"{new} "

    return re.sub(f" *({HAN}+) *", r" \1 ", _CHINESE_WORD.sub(english, text)).strip()


def is_word(letters: str) -> bool:
    """`yes` and `of` are words; `xy`, `abc`, `mgh` and `sqrt` are not."""
    lower = letters.lower()
    if re.match(HAN, lower):
        return True
    if lower in MATH_NAMES or len(lower) < 3:
        return lower in _SHORT_WORDS
    if lower in ascii_lowercase or not lower.strip("abcdxyz"):
        return lower in ("day", "bad")
    return lower in _SHORT_WORDS or bool(re.search("[aeiou]", lower))


def is_verb(word: str) -> bool:
    return not VERBS.isdisjoint(word.removesuffix(end) for end in ("", "s", "es", "d", "ed"))


def is_known(word: str) -> bool:
    return word in _KNOWN or is_verb(word) or not word[0].isalpha()


def is_name(word: str) -> bool:
    """Whether it may be part of the name of a thing."""
    grammar = (OPERATORS, DOUBTS, PREPOSITIONS, DETERMINERS, ("is", "was", "as", "has", "and"))
    return is_word(word) and not any(word in each for each in grammar)


def is_plural(word: str) -> bool:
    return (
        is_name(word)
        and (word in _PLURALS or bool(re.search(f"[^su]s$|{HAN}", word)))
        and not re.search("(?:teen|ie|elf|even|ed|and|ion)ths$", word)
    )


def spelled_number(text: str) -> Fraction | None:
    """`twenty-one`, `one hundred and five` or `three-fourths`."""
    text = re.sub("(hundred|thousand|million) and ", r"\1 ", text.lower())
    parts = re.split("[ -]", re.sub("^a ", "one ", text))
    if len(parts) == 2 and parts[0] in _NUMBERS and (bottom := _PARTS.get(parts[1].rstrip("s"))):
        # "Twenty-fifth" is an ordinal.
        return Fraction(_NUMBERS[parts[0]], bottom) if _NUMBERS[parts[0]] < 20 else None
    whole = _whole_number(parts)
    return None if whole is None else Fraction(whole)


def _whole_number(parts: list[str]) -> int | None:
    for name, size in (("million", 10**6), ("thousand", 1000), ("hundred", 100)):
        if name in parts:
            at = parts.index(name)
            count, rest = _whole_number(parts[:at]), _whole_number(parts[at + 1 :] or ["zero"])
            return count * size + rest if count and rest is not None and rest < size else None
    match [_NUMBERS.get(part) for part in parts]:
        case [number]:
            return number
        case [int(tens), int(ones)] if tens >= 20 and 0 < ones < 10:
            return tens + ones
    return None
