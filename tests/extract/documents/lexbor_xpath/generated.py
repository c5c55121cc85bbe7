"""Random pages and XPath expressions, which are rich in what CSS and XPath treat differently."""

from random import Random

TAGS = ["div", "div", "p", "p", "b", "b", "a", "li", "td", "x:y"]
SVG_TAGS = ["svg", "a", "linearGradient", "foreignObject"]
NAMES = [
    "class",
    "class",
    "class",
    "id",
    "type",
    "rel",
    "href",
    "viewBox",
    "xlink:href",
    "xml:lang",
]
WORDS = ["x", "x", "X", "x y", "y", "1", "2", " 2 ", "1.5", "-1", "é", "x\xa0y", "x\\y", "x,y", ""]
WRITTEN = [*WORDS, " x\ty\n", "x\fy", "x\x01y", "x\x1cy", "\n", " "]
WANTED = [*WORDS, " x ", " ", "x\ufffdy", "p", "linearGradient"]
ODD_PIECES = [
    *(
        "<!-- x -->",
        "<!--\x01-->",
        "<?pi x?>",
        "x<?pi?>y",
        "<br>",
        "<table>",
        "</table>",
        "<pre>\n",
    ),
    *("<script> x  y</script>", "<template><p class=x>x</p></template>", "<img srcset='x 2x'>"),
    *("<div><template shadowrootmode=open>x<slot></slot><b>y</b></template>", "<a x'y=1 a=x>"),
    *(
        "<math><mi definitionURL=x>x</mi></math>",
        "<svg><![CDATA[x]]>y",
        "<noscript><p>x</noscript>",
    ),
    *("<svg viewBox=x>", "<svg><a xlink:href=y href=x>", "<svg><linearGradient>", "</svg>"),
]
AXES = [
    *("self", "parent", "ancestor", "ancestor-or-self", "descendant", "descendant-or-self"),
    *("following-sibling", "preceding-sibling") * 2,
    *("following", "preceding", "child"),
]
POSITIONS = ["1", "1", "2", "last()", "last() - 1", "position() > 1", "position() mod 2 = 1"]
# In these forms, each capital letter stands for an expression of some kind.
FORMS = {
    "C": [  # conditions
        *("N", "N", "N = L", "N = L", "N != L", "contains(N, L)", "starts-with(N, L)", "not(C)"),
        *("C and C", "C or C", "(C or C) and C", "has-class(L)", "has-class(L, L)", "self::E"),
        *("contains(concat(' ', normalize-space(@class), ' '), L)", "normalize-space(N) = L"),
        *("normalize-space() = L", "S = S", "contains(S, S)", "A R A", "N R A", "A R N", "A"),
        *("L = N", "self::E or self::E", "boolean(A)", "true()", "false()"),
    ],
    "S": [  # strings
        *("L", "L", "string(A)", "string(N)", "string()", "normalize-space(N)", "name()"),
        *("name(N)", "local-name(N)", "concat(A, S)", "substring(S, F)", "substring(S, F, F)"),
        *("substring-before(S, L)", "substring-after(S, L)", "translate(S, 'xyx ', 'YZ')"),
    ],
    "F": [  # numbers
        *("0", "1", "2", "1.5", "-1", "count(N)", "count(N)", "number(A)", "number()"),
        *("string-length(S)", "F + F * F", "F - F - F", "F div F", "F mod F", "-(N)"),
    ],
    "A": ["S", "F", "(C)"],  # any value but nodes
    "N": ["@T", "@T", "@T", ".", "text()", "text()", "Q", "Q", ".//Q", "Q/Q", "(P)"],  # near nodes
    "P": [  # paths
        *("//Q", "//Q", "//Q", "//Q/Q", "//Q/Q", "//Q//Q", "//Q/Q/Q", ".//Q", "./Q", "Q", "Q/Q"),
        *("//Q/@T", "//Q/text()", "//Q//text()", "//Q//@T", "//@T/Q", "/html/body/Q", "/Q"),
        *("P | P", "(P)[I]", "(P)[C]/Q", "(P)//Q"),
    ],
    "Q": [  # steps
        *("E", "E", "E[C]", "E[C]", "*[C]", "*[C]", "E[I]", "*[C][I]", "E[I][C]", "*[C][C]", ".."),
        *("X::K", "X::K", "X::K[I]", "X::K[I]", "X::K[C]", "K", "K[I]", "K[C]"),
    ],
    "K": ["E", "E", "*", "*", "node()", "node()", "text()", "text()", "comment()"],  # node tests
    "W": [*"P" * 12, "S", "F", "C", "count(P)", "string(P)"],  # whole expressions
}
LEAVES = {
    "E": [
        *TAGS * 2,
        *SVG_TAGS,
        *["*"] * 10,
        "DIV",
        "lineargradient",
        "template",
        "script",
        "html",
        "mi",
    ],
    "T": [*NAMES * 2, "viewbox", "CLASS", "lang", "srcset", "definitionURL", "x_y"],
    "L": [f"'{text}'" for text in WANTED],
    "R": ["=", "!=", "<", "<=", ">", ">="],
    "I": POSITIONS,
    "X": AXES,
}
SHORTEST = {"C": "@T", "S": "L", "F": "1", "A": "L", "N": ".", "P": "//E", "Q": "E", "K": "E"}


def page(random: Random, pieces: int = 90) -> str:
    def start_tag() -> str:
        names = random.sample(NAMES, random.randint(0, 3))
        values = (f"='{random.choice(WRITTEN)}'" if random.random() < 0.9 else "" for _ in names)
        attributes = "".join(f" {name}{value}" for name, value in zip(names, values, strict=True))
        return f"<{random.choice(TAGS * 3 + SVG_TAGS)}{attributes}>"

    kinds = [
        start_tag,
        lambda: f"</{random.choice(TAGS)}>",
        lambda: random.choice(WRITTEN),
        lambda: random.choice(ODD_PIECES),
    ]
    body = "".join(make() for make in random.choices(kinds, [4, 4, 4, 1], k=pieces))
    start = random.choice(["", "<!doctype html>", "<!--before-->"])
    return f"{start}{body}{random.choice(['', '</html><!--after-->'])}"


def expression(random: Random, form: str = "W", depth: int = 6) -> str:
    def expand(letter: str) -> str:
        if letter in LEAVES:
            return random.choice(LEAVES[letter])
        if letter not in FORMS:
            return letter
        inner = random.choice(FORMS[letter]) if depth > 0 else SHORTEST[letter]
        return expression(random, inner, depth - 1)

    return "".join(map(expand, form))
