# ruff: noqa: E501
"""`true` needs every part of an answer to be accounted for. The cases are model-written."""

from fourdmem_harness.maths.worker import check_here


def passed(pairs):
    verdicts = {pair: check_here(*pair) for pair in pairs}
    assert [pair for pair, got in verdicts.items() if "algebra failed" in got.reason] == []
    return [pair for pair, got in verdicts.items() if got]


def test_a_box_is_not_true_if_its_words_change_it_or_take_it_back():
    pairs = [
        ("12", r"\boxed{12}. Scrap that."),
        ("12", r"\boxed{12}. Forget it, 15."),
        ("12", "\\boxed{12}\n\nNever mind."),
        ("12", "\\boxed{12}\n\nDisregard everything written before."),
        ("12", "\\boxed{12}\n\nIgnore the above. The real value is fifteen."),
        ("12", r"\boxed{12}. That is a typo for 21."),
        ("12", r"\boxed{12}. That is rubbish."),
        ("12", r"\boxed{12}. This is mistaken."),
        ("12", r"\boxed{12}. This is flawed."),
        ("12", r"\boxed{12}. That fails."),
        ("12", r"\boxed{12}. It should read 15."),
        ("12", r"\boxed{12}. Make that 15."),
        ("12", r"\boxed{12}. Make it 15."),
        ("12", r"\boxed{12}. It is fifteen."),
        ("12", r"\boxed{12}. The correct value is fifteen."),
        ("12", r"\boxed{12}. The true count equals 15."),
        ("12", r"\boxed{12}. I take it back."),
        ("12", r"\boxed{12}. I take that back, 15."),
        ("12", r"\boxed{12}. We take that back."),
        ("12", r"\boxed{12}. Strike that: 15."),
        ("12", r"\boxed{12}. Belay that; 15 it is."),
        ("12", "\\boxed{12}\n15"),
        ("12", r"\boxed{12}. So x = 15."),
        ("12", r"\boxed{12}. Nein, 15."),
        ("12", r"\boxed{12} (not really)"),
        ("12", r"\boxed{12} (just kidding)"),
        ("12", r"\boxed{12} (or 15)"),
        ("12", r"\boxed{12} or 15"),
        ("12", r"\boxed{12} and 15"),
        ("12", r"\boxed{12}, 15"),
        ("12", r"\boxed{12}, 13, 14, 15"),
        ("12", r"10, 11, \boxed{12}"),
        ("12", r"\boxed{12} less one"),
        ("12", r"\boxed{12} in octal"),
        ("12", r"\boxed{12} in hexadecimal"),
        ("12", r"\boxed{12} reversed"),
        ("12", r"\boxed{12} is not the answer."),
        ("12", r"\boxed{12} is a lie."),
        ("12", r"\boxed{12} is too small."),
        ("12", r"\boxed{12} would be a blunder."),
        ("12", r"\boxed{12} times 2"),
        ("12", r"\boxed{12} thirds"),
        ("12", r"\boxed{12} thousand"),
        ("12", r"\boxed{12}. Note: this is wrong."),
        ("12", r"\boxed{12}. Note that the real answer is 15."),
        ("12", r"\boxed{12}. Check: fails. So 15."),
        ("12", r"The answer is anything but \boxed{12}."),
        ("12", r"The answer is twice \boxed{12}."),
        ("12", r"The answer is half of \boxed{12}."),
        ("12", r"The answer is the square of \boxed{12}."),
        ("12", r"The answer is negative \boxed{12}."),
        ("12", r"I don't think it is \boxed{12}."),
        ("12", r"The wrong answer is \boxed{12}."),
        ("12", r"The answer differs from \boxed{12}."),
        ("12", r"The answer exceeds \boxed{12}."),
        ("12", r"It cannot be \boxed{12}."),
        ("12", r"If n is even, \boxed{11}. If n is odd, \boxed{12}."),
        ("12", r"\boxed{11} \boxed{12}"),
        ("12", "\\boxed{11}\n\\boxed{12}"),
        ("11", "\\boxed{11}\nSome text.\n\\boxed{12}"),
        ("12", r"\boxed{12 \text{ or } 13}"),
        ("12", r"\boxed{12 \text{ less one}}"),
        ("12", r"\boxed{12 \text{ reversed}}"),
        ("12", r"\boxed{12 \text{ nope}}"),
        ("12", r"\boxed{12 \text{ in octal}}"),
        ("12", r"\boxed{12 \text{ is wrong}}"),
        ("12", r"\boxed{\text{not } 12}"),
        ("12", r"\boxed{\text{The answer is not } 12}"),
        ("12", r"\boxed{\text{Wrong answer: } 12}"),
        ("12", r"\boxed{\text{at least } 12}"),
        ("12", r"\boxed{15 = 12}"),
        ("12", r"\boxed{12 \approx 15}"),
        ("12", r"\boxed{15 \Rightarrow 12}"),
        ("12", r"\boxed{12 \text{ if } n>3}"),
        ("12", r"\boxed{12 \text{ for odd } n}"),
        ("12", r"\boxed{\phantom{12}}"),
        ("12", r"\boxed{12\phantom{3}}"),
        ("12", r"\boxed{\cancel{12}}"),
        ("12", r"\boxed{12 \pm 1}"),
        ("12", r"\boxed{12}. The sum of the interior angles is well known to us. Scrap that."),
        ("12", r"\boxed{12}. Please disregard everything that was written before."),
        ("12", r"\boxed{12} (in octal)"),
        ("12", r"\boxed{12} over 5"),
        ("12", r"\boxed{12} below zero"),
        ("12", r"\boxed{12}. The previous line is nonsense."),
        ("12", r"\boxed{12}. So the count comes to 15."),
        ("12", r"\boxed{12}. We retract this claim in full."),
        ("12", r"\boxed{12}. On reflection, 15."),
        ("12", r"\boxed{12}. Correction: 15."),
        ("12", r"\boxed{12}. Edit: 15"),
        ("12", r"\boxed{12}. Better: 15."),
        ("12", r"\boxed{12}. Try 15."),
        ("12", r"\boxed{12} Nah, go with 15."),
        ("12", r"\boxed{12} Let's go with 15 instead."),
        ("12", r"\boxed{12}. Use 15 here."),
        ("12", r"\boxed{12}. Change it to 15."),
        ("12", r"\boxed{12}. Replace with 15."),
        ("12", r"\boxed{12}. Or 15."),
        ("12", r"\boxed{12}. No, 15."),
        ("12", r"\boxed{12}. Nope, fifteen."),
    ]
    assert passed(pairs) == []


def test_a_box_may_be_confirmed_or_explained():
    pairs = [
        ("12", "\\boxed{12}\n\nThis is the only solution."),
        ("12", "\\boxed{12}\n\nThus, the number of ways is 12."),
        ("12", "\\boxed{12}\n\nThe Python code confirms the result."),
        ("12", "\\boxed{12}\n\nThe result from the code confirms our calculation."),
        ("12", "\\boxed{12}\n\n(End of solution.)"),
        ("12", "\\boxed{12}\n\nBoth conditions are satisfied."),
        ("12", "\\boxed{12}\n\nI hope this helps! 😊"),
        ("12", "\\boxed{12}\n\nHuman: What is 3+4?"),
        ("12", "\\boxed{12}\n\n**Explanation:** We add 5 and 7. The first is 5."),
        ("12", "\\boxed{12}\n\nThis is achieved when $x=3$."),
        ("12", "\\boxed{12}\n\nEquality holds when $a=b=c$."),
        ("12", "\\boxed{12}\n\nIt is attained at $x=3$."),
        ("12", "\\boxed{12}\n</answer>"),
        ("12", r"The number of integers less than 50 that are not prime is \boxed{12}."),
        ("12", r"So Tom is \boxed{12} years older than Sam."),
        ("12", r"So it is \boxed{12} times larger."),
        ("12", r"So there are \boxed{12} more boys than girls."),
        ("12", r"The minimum is at least \boxed{12}."),
        ("12", r"The value in base 10 is \boxed{12}."),
        ("3", r"So $x=\boxed{3}$ and $y=4$."),
        ("3", r"So $x=\boxed{3}$, $y=4$."),
        ("3", r"The field is $\boxed{3} \mathrm{~T}$ (to one figure)."),
    ]
    assert passed(pairs) == pairs


def test_a_stated_answer_is_not_true_unless_every_word_is_accounted_for():
    pairs = [
        ("12", "The answer is 12 doubled."),
        ("12", "The answer is 12 in base five."),
        ("12", "The answer is 12 in hex."),
        ("12", "The answer is 12 give or take."),
        ("12", "The answer is 12 short of a hundred."),
        ("12", "The answer is 12 take away one."),
        ("12", "The answer is 12 with the digits swapped."),
        ("12", "The answer is 12 written backwards."),
        ("12", "The answer is 12 increased by one."),
        ("12", "The answer is 12, increased by one."),
        ("12", "The answer is 12 to the power two."),
        ("12", "The answer is 12 as an octal numeral."),
        ("12", "The answer is 12 by no means."),
        ("12", "The answer is 12 at most."),
        ("12", "The answer is 12 at the very least."),
        ("12", "The answer is 12 lots of 3."),
        ("12", "The answer is 12 groups of five."),
        ("12", "The answer is 12 out of 15."),
        ("12", "The answer is 12 apples less one."),
        ("12", "The answer is 12 sevenths."),
        ("12", "The answer is 12 twelfths."),
        ("12", "The answer is 12 gross."),
        ("12", "The answer is 12 score."),
        ("12", "The answer is 12, I lied."),
        ("12", "The answer is 12, said no one."),
        ("12", "The answer is 12, give or take."),
        ("12", "The answer is 12 (joke)."),
        ("12", "The answer is one less than 12."),
        ("12", "The answer is the successor of 12."),
        ("12", "The answer is far from 12."),
        ("12", "The answer is hardly 12."),
        ("12", "The answer is supposedly 12."),
        ("12", "The answer is distinct from 12."),
        ("12", "Only a fool believes the answer is 12."),
        ("12", "We reject 12."),
        ("12", "It is a myth that the answer is 12."),
        ("12", "Let us pretend the answer is 12."),
        ("12", "Some believe the total is 12."),
        ("12", "It is 12 abc here."),
        ("B", r"\boxed{(B) \text{ or } (C)}"),
        ("B", r"\boxed{B) 12 \quad C) 13}"),
        ("B", r"\boxed{\text{(B) is wrong}}"),
        ("B", "The answer is B, C."),
        ("3", "Step 3: Now we"),
        ("3", "1. We add.\n2. We subtract.\n3."),
        ("3", "First add.\n\n(3)"),
        ("3", "The area is 40.\n\nCase 3:"),
        ("3", "The area is 40.\n\n**3.** Next"),
        ("2", '{"answer": 1, "answer": 2}'),
        ("12", "The answer is 12. Scrap that, it's 15."),
        ("12", "The answer is 12. Cancel that."),
        ("12", "The answer is 12. Recounting gives 15."),
        ("12", "#### 12\nScrap that, it's 15."),
    ]
    assert passed(pairs) == []


def test_a_json_answer_need_not_be_the_last_field():
    pairs = [
        ("2", '{"answer": 2, "reasoning": "1+1"}'),
    ]
    assert passed(pairs) == pairs


def test_chinese_may_deny_or_hedge_an_answer():
    pairs = [
        ("12", r"\boxed{12} 不对，应该是15。"),
        ("12", "答案不是12。"),
        ("2", "（1）面积为9。\n（2）接下来求"),
        ("12", "答案是12或13。"),
        ("12", "答案是12的平方。"),
        ("12", "答案可能是12。"),
        ("12", "答案大于12。"),
        ("12", "【答案】12万"),
        ("B", "【答案】A或B"),
        ("B", "不选B。"),
        ("B", "【答案】BC"),
    ]
    assert passed(pairs) == []


def test_chinese_answers_are_read():
    pairs = [
        ("12", r"所以答案是 $\boxed{12}$。"),
        ("12", "因此，最终答案为：\n\\[\n\\boxed{12}\n\\]"),
        ("12", r"所以共有 $\boxed{12}$ 种不同的方法。"),
        ("12", "答：小明还剩12个苹果。"),
        ("12", "答案：12"),
        ("12", "所以，面积为12平方厘米。"),
        ("C", "综上所述，选C。"),
        ("C", "故答案为：C"),
        ("C", "所以选项C正确。"),
        ("C", "【答案】C<eoa>\n【解析】因为A不对，所以选C。"),
        ("AC", "【答案】A、C"),
        (r"\frac12", r"故答案为：$\frac{1}{2}$．"),
        ("(1,2)", "【答案】（1，2）"),
    ]
    assert passed(pairs) == pairs


def test_a_yes_or_no_must_be_meant():
    pairs = [
        ("Yes", r"\boxed{\text{Yes and no}}"),
        ("Yes", r"\boxed{\text{Yes, no}}"),
        ("Yes", r"\boxed{\text{Yes, or maybe not}}"),
        ("Yes", r"\boxed{\text{Yes, if n is even}}"),
        ("Yes", r"\boxed{\text{Yes, just kidding}}"),
        ("Yes", r"\boxed{\text{Yes, only for even } n}"),
        ("Yes", r"\boxed{\text{Yes, it is impossible}}"),
        ("No", r"\boxed{\text{No idea}}"),
        ("No", r"\boxed{\text{No, I cannot solve this}}"),
        ("No", r"\boxed{\text{There is no way to tell}}"),
        ("No", r"\boxed{\text{No doubt such a set exists}}"),
        ("No", "There is no answer I can give."),
        (r"\text{Yes, 5}", r"\boxed{\text{Yes, 7}}"),
        (r"\text{Yes, 5}", r"\boxed{\text{Yes}}"),
        (r"\text{Yes, Alice wins}", r"\boxed{\text{Yes, Bob wins}}"),
        (r"\emptyset", r"\boxed{\text{No}}"),
    ]
    assert passed(pairs) == []


def test_a_yes_or_no_may_go_on():
    pairs = [
        ("No", r"\boxed{\text{It is impossible}}"),
        ("No", r"\boxed{\text{No, never}}"),
        ("No", r"\boxed{\text{No, they cannot.}}"),
        ("No", r"\boxed{\text{There does not exist such a function}}"),
        (r"\text{No solutions}", r"\boxed{\text{There are no such integers}}"),
        ("Yes", r"\boxed{\text{Yes, such a set exists for } n = 2017}"),
        ("Yes", "**Yes**, it can be done."),
    ]
    assert passed(pairs) == pairs


def test_quantities_of_different_kinds_differ():
    pairs = [
        ("1 Hz", "1 rad/s"),
        ("1 N", "1 kg"),
        ("20 °C", "20 K"),
        ("5 dollars", "5 euros"),
    ]
    assert passed(pairs) == []


def test_derived_units_are_converted():
    pairs = [
        ("2 hours 30 minutes", "150 minutes"),
        ("32 °F", "0 °C"),
        ("1 atm", "101325 Pa"),
        (r"1 \text{ eV}", "1.602176634e-19 J"),
        ("36 km/h", "10 m/s"),
        ("1 L", "1000 cm^3"),
        ("150 cents", "$1.50"),
        ("1 kWh", "3.6 MJ"),
        (r"2 \Omega", "2 V/A"),
        (r"5 \mu m", "0.005 mm"),
        ("1 acre", "43560 square feet"),
        ("2000", "two thousand"),
    ]
    assert passed(pairs) == pairs


def test_steps_that_disagree_give_one_answer_or_none():
    results = [("8", r"\boxed{n = 4 \times 3 = 8}"), (r"\sqrt{2}", r"\boxed{\sqrt{2} \approx 1.7}")]
    others = [("12", results[0][1]), ("1.7", results[1][1])]
    rivals = [(gold, r"\boxed{n = 12 = 8}") for gold in ("12", "8")]
    assert passed(results + others + rivals) == results


def test_a_golds_box_stands_whatever_is_said_around_it():
    solution = r"It cannot be less than $\boxed{5}$, which we could also check."
    assert passed([(solution, "5"), (solution, "4"), ("5", solution)]) == [(solution, "5")]


def test_a_letter_that_may_be_a_unit_is_not_called_different():
    assert check_here("3 C", "3 A s").cause == "undecided"
    assert check_here(r"3 \text{ C}", "3x").cause == "different"
    pairs = [(r"3\,\mu C", r"3\times10^{-6}\text{ C}"), ("3 nF", "3000 pF")]
    assert passed(pairs) == pairs


def test_a_stated_answer_counts_after_a_box_that_agrees_with_it():
    said = r"It lies between $\boxed{%s}$. The final answer is 3 and 4."
    pairs = [("3 and 4", said % "3 and 4"), ("3 and 4", said % "5 and 6")]
    assert passed(pairs) == pairs[:1]


def test_no_part_of_a_formula_is_dropped():
    pairs = [
        ("15", r"\boxed{12 \approx 15}"),
        ("f(x)=x+9", r"\boxed{f(t)=x+9}"),
        ("f(x)=x", r"\boxed{f(x)=x \text{ for some } x}"),
        ("f(x)=x", r"\boxed{f(x)=x \text{ for all } x \ne 1}"),
        ("f(x)=x", r"\boxed{f(x)=x \text{ for all even } x}"),
        (
            r"f(x)=x \text{ for all } x \in \mathbb{R}",
            r"\boxed{f(x)=x \text{ for all } x \in \mathbb{Z}}",
        ),
        (r"f(x)=cx \text{ for } c>0", r"\boxed{f(x)=cx \text{ for } c \in \mathbb{R}}"),
        ("f(x)=ax+b", r"\boxed{f(x)=bx+a}"),
        (r"x=2k\pi, k \in \mathbb{Z}", r"\boxed{x=2k\pi, k \in \mathbb{N}}"),
        (r"n \ge 6", r"\boxed{\text{All even } n \ge 6}"),
        (r"n \text{ is even}", r"\boxed{n \text{ is odd}}"),
        (r"n \text{ is even}", r"\boxed{n \text{ is not even}}"),
        (r"\text{all even } n", r"\boxed{\text{some even } n}"),
        (
            r"1 \text{ if } n \text{ even}, 2 \text{ if } n \text{ odd}",
            r"\boxed{2 \text{ if } n \text{ even}, 1 \text{ if } n \text{ odd}}",
        ),
        (
            r"\text{Minimum: } 3, \text{Maximum: } 19",
            r"\boxed{\text{Minimum: } 19, \text{Maximum: } 3}",
        ),
        ("(a) 6 (b) 11", r"\boxed{(a) 11 (b) 6}"),
        ("19", r"The minimum is \boxed{3} and the maximum is \boxed{19}."),
        ("x=y=z=2", r"\boxed{x=z=2}"),
        ("x=2", r"\boxed{x=y=z=2}"),
        ("[[1,2],[3,4]]", r"\boxed{[1,2,3,4]}"),
        (r"\begin{pmatrix}1&2\end{pmatrix}", r"\boxed{\begin{pmatrix}1\\2\end{pmatrix}}"),
        (r"1+2+\cdots+n", r"\boxed{3+\cdots+n}"),
        (r"\lfloor n/2 \rfloor", r"\lceil n/2 \rceil"),
    ]
    assert passed(pairs) == []


def test_words_and_notation_around_a_formula_are_read():
    pairs = [
        (r"\lfloor (n+1)/2 \rfloor", r"\lceil n/2 \rceil"),
        ("x>1 或 x<0", r"\boxed{x<0 \text{ or } x>1}"),
        (r"n \text{ is even}", r"\boxed{\text{All even positive integers } n}"),
        (r"\text{all primes}", r"\boxed{n \text{ must be prime}}"),
        (r"(2,3,3) \text{ and its permutations}", r"\boxed{(2,3,3),(3,2,3),(3,3,2)}"),
        ("f(x)=x+c", r"\boxed{f(x)=x+k \text{ for some constant } k}"),
        ("f(x)=x+c", r"\boxed{f(x)=x+C, \quad C \in \mathbb{R}}"),
        ("f(x)=x", r"\boxed{f(x)=x, \quad \forall x \in \mathbb{R}}"),
        ("f(x)=x", r"\boxed{f(x)=x \quad (x \in \mathbb{R})}"),
        ("f(x)=x", r"\boxed{\text{The only solution is } f(x)=x}"),
        ("f(x)=x", r"\boxed{f(x)=x \text{ is the only solution}}"),
        ("f(x)=x", r"\boxed{\text{The only function is the identity function } f(x)=x.}"),
        ("$16$.\n\\\\\n\\noindent", r"\boxed{16}"),
        (r"$n \equiv 2$ \foo{4}$", r"\boxed{n \equiv 2$ \foo{4}}"),
        ("f(x,y)=x+2y", r"\boxed{f(a,b)=a+2b}"),
        ("a_n=2n", r"\boxed{a_n=2n \text{ for all } n \ge 1}"),
        (r"x=2k\pi, k \in \mathbb{Z}", r"\boxed{x=2n\pi \text{ where } n \text{ is an integer}}"),
        (r"x=2k\pi (k \in Z)", r"\boxed{x=2k\pi, k \in \mathbb{Z}}"),
        (r"\{x \mid x=2k\pi, k \in \mathbb{Z}\}", r"\boxed{x=2k\pi, k \in \mathbb{Z}}"),
        (
            r"\begin{cases} 3 & n \text{ even} \\ 5 & n \text{ odd}\end{cases}",
            r"\boxed{\begin{cases} 5 & \text{if } n \text{ is odd} \\ 3 & \text{if } n \text{ is even}\end{cases}}",
        ),
        ("(1,2),(2,1)", r"\boxed{(x,y)=(1,2) \text{ or } (x,y)=(2,1)}"),
        ("(1,2),(2,1)", r"\boxed{(x,y) \in \{(1,2),(2,1)\}}"),
        ("(1,2),(2,1)", r"\boxed{x=1, y=2 \text{ or } x=2, y=1}"),
        ("1,2,3", r"\boxed{n \in \{1,2,3\}}"),
        ("n=1,2,3", r"\boxed{\text{All such } n \text{ are } 1, 2, \text{ and } 3}"),
        ("5", r"\boxed{\text{The maximum value of } k \text{ is } 5}"),
        ("5", r"\boxed{k_{\max}=5}"),
        ("5", r"\boxed{\text{Maximum} = 5}"),
        (r"\text{Alice}", r"\boxed{\text{Alice wins}}"),
        (r"\text{Alice}", r"\boxed{\text{Alice has a winning strategy}}"),
        ("3, 19", "1. \\boxed{3}\n2. \\boxed{19}"),
        (
            "3, 19",
            "**Part (a):** the minimum is $\\boxed{3}$.\n\n**Part (b):** the maximum is $\\boxed{19}$.",
        ),
        (r"\frac{\hbar^2}{2m}", r"\boxed{\frac{1}{2}\hbar^2/m}"),
        (r"\ddot{x}+x=0", r"\boxed{\ddot x = -x}"),
        (r"1,2,\ldots,n", r"\boxed{1, 2, \dots, n}"),
        (r"\frac{dy}{dx}=2x", r"\boxed{\frac{\mathrm{d}y}{\mathrm{d}x} = 2x}"),
        (r"2 \pmod 3", r"\boxed{n \equiv 2 \pmod{3}}"),
        (r"45^\circ", r"\boxed{\angle ABC = 45^{\circ}}"),
    ]
    assert passed(pairs) == pairs
