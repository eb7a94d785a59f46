"""The text of a formula to a tree. It is arithmetic only, and is never run as Python."""

import re
from dataclasses import dataclass
from functools import lru_cache

from clinpred_desktop.errors import UserError
from clinpred_desktop.wording import quoted

LONGEST, _DEEPEST = 4000, 60
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>[^\W\d][\w.]*|`[^`]+`)|(?P<level>"[^"]*")|(?P<sign><=|>=|==|!=|\*\*|\S))""",
    re.VERBOSE,
)
# As papers and word processors print them.
_PRINTED = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "²": "^2", "³": "^3"}
)
_SAME = {"==": "=", "**": "^"}
COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")
_BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(COMPARISONS, 4),
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "^": 8,
}
_PREFIXES = {"not": 3, "-": 7, "+": 7}


@dataclass(frozen=True, slots=True)
class Node:
    kind: str  # A number, a name, a level, or a call of an operator or function.
    text: str
    parts: tuple["Node", ...] = ()
    depth: int = 0

    @property
    def names(self) -> list[str]:
        own = [self.text] if self.kind == "name" else []
        return list(dict.fromkeys([*own, *(name for part in self.parts for name in part.names)]))


def unreadable(formula: str, why: str, remedy: str = "") -> UserError:
    return UserError(f"The formula {quoted(formula)} {why}.", remedy)


@lru_cache(maxsize=2048)
def parse(formula: str) -> Node:
    if len(formula) > LONGEST:
        raise unreadable(formula, f"has over {LONGEST:,} characters", "Split it into terms.")
    return _Parser(formula).whole()


def as_name(name: str) -> str:
    """As it must be written in a formula."""
    plain = re.fullmatch(r"[^\W\d][\w.]*", name) and name not in (*_BINDING, *_PREFIXES)
    return name if plain else f"`{name}`"


class _Parser:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._after_comparison: Node | None = None
        # Levels and quoted names are left as they are.
        pieces = re.split(r'("[^"]*"|`[^`]+`)', formula.replace("“", '"').replace("”", '"'))
        plain = "".join(
            piece if at % 2 else piece.translate(_PRINTED) for at, piece in enumerate(pieces)
        )
        found = [
            (token.lastgroup or "", token[0].strip()) for token in _TOKEN.finditer(plain.strip())
        ]
        self._tokens = [("end", ""), *((kind, _SAME.get(text, text)) for kind, text in found[::-1])]

    def whole(self) -> Node:
        node = self._expression(0, 0)
        self._expect("")
        return node

    def _expression(self, least: int, depth: int) -> Node:
        if depth > _DEEPEST:
            raise self._too_deep()
        node = self._operand(depth)
        while (binding := _BINDING.get(sign := self._tokens[-1][1], 0)) > least:
            self._tokens.pop()
            if sign in COMPARISONS and self._after_comparison is node:
                raise unreadable(self._formula, "chains two comparisons", "Join them with “and”.")
            node = self._call(sign, node, self._expression(binding - (sign == "^"), depth + 1))
            self._after_comparison = node if sign in COMPARISONS else None
        return node

    def _operand(self, depth: int) -> Node:
        kind, text = self._tokens[-1]
        if (
            kind == "end"
            or (text in _BINDING and text not in _PREFIXES)
            or (kind == "sign" and text not in ("(", *_PREFIXES))
        ):
            raise self._unexpected("a number or a name")
        self._tokens.pop()
        if text in _PREFIXES:
            operand = self._expression(_PREFIXES[text], depth + 1)
            return (
                operand if text == "+" else self._call("negate" if text == "-" else text, operand)
            )
        if text == "(":
            inner = self._expression(0, depth + 1)
            self._expect(")")
            self._after_comparison = None
            return inner
        if kind != "name" or self._tokens[-1][1] != "(":
            return Node(kind, text[1:-1] if text[0] in '`"' else text)
        parts: list[Node] = []
        while self._tokens[-1][1] == ("," if parts else "("):
            self._tokens.pop()
            parts.append(self._expression(0, depth + 1))
        self._expect(")")
        return self._call(text.lower(), *parts)

    def _call(self, name: str, *parts: Node) -> Node:
        node = Node("call", name, parts, 1 + max(part.depth for part in parts))
        if node.depth > _DEEPEST:
            raise self._too_deep()
        return node

    def _expect(self, text: str) -> None:
        if self._tokens[-1][1] != text:
            raise self._unexpected(quoted(text) if text else "an operator such as *")
        self._tokens.pop()

    def _unexpected(self, wanted: str) -> UserError:
        text = self._tokens[-1][1]
        found = f"has {quoted(text)}" if text else "ends"
        return unreadable(self._formula, f"{found} where {wanted} should be", "Correct it.")

    def _too_deep(self) -> UserError:
        return unreadable(self._formula, "is too long or too deeply nested", "Split it into terms.")
