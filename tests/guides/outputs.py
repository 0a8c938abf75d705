"""Decides whether a command printed what its page shows."""

import difflib
import re

VARYING = re.compile(
    r"""
      (?P<time>   \b\d{4}-\d\d-\d\d (?:[T\ ]\d\d:\d\d (?::\d\d(?:\.\d+)?)? Z?)?
                | \b[A-Z][a-z]{2},\ \d\d\ [A-Z][a-z]{2}\ \d{4}\ [\d:]{8}\ GMT )
    | (?P<port>   (?<=127\.0\.0\.1:)\d+ )
    | (?P<digest> (?<=sha256:)[0-9a-f]{8,} | \b(?=\d*[a-f]|\d{16})[0-9a-f]{12,}\b )
    | (?P<key>    \+[0-9a-f]{8}\+[A-Za-z0-9+/]{44} | (?<=SHA256:)[A-Za-z0-9+/]{8,}
                | (?<![A-Za-z0-9+/]) (?=[a-z0-9+/]*[A-Z]) [A-Za-z0-9+/]{43,}=* )
    """,
    re.VERBOSE,
)


class Comparer:
    """Masks times, ports, digests and keys, but for those in `fixed`, which never vary."""

    def __init__(self, fixed: str):
        self.fixed = fixed

    def _masked(self, lines: list[str]) -> list[str]:
        def mask(found: re.Match[str]) -> str:
            is_fixed = found.lastgroup != "port" and found[0] in self.fixed
            return found[0] if is_fixed else f"<{found.lastgroup}>"

        text = "\n".join(VARYING.sub(mask, line).rstrip() for line in lines)
        return text.rstrip().splitlines()

    def matches(self, shown: list[str], printed: list[str]) -> bool:
        pattern = "".join(
            r"(?:.*\n)*" if line.strip() == "..." else re.escape(line + "\n")
            for line in self._masked(shown)
        )
        text = "".join(line + "\n" for line in self._masked(printed))
        return re.fullmatch(pattern, text) is not None

    def difference(self, shown: list[str], printed: list[str]) -> str:
        masked = self._masked(shown), self._masked(printed)
        return "\n".join(difflib.unified_diff(*masked, "shown", "printed", lineterm=""))
