"""The checks of a page that run none of its commands. Each yields the line and the problem."""

import functools
import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

import harness
from pages import Page

Problems = Iterator[tuple[int, str]]
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")


@functools.cache
def help_of(command: str) -> str:
    return harness.run(harness.KLEDGER, *command.split(), "--help").stdout


def subcommands(command: str) -> list[str]:
    return re.findall(r"^  ([a-z][a-z-]*)  ", help_of(command), re.MULTILINE)


def flags_of(command: str) -> set[str]:
    """The flags of a command, with those of the commands under it."""
    below = (flags_of(f"{command} {word}") for word in subcommands(command))
    return set(FLAG.findall(help_of(command))).union(*below)


def unknown_commands_and_flags(page: Page) -> Problems:
    spans = page.code_spans()
    # A flag by itself may be another program's, if the page shows it with that program.
    shown = [text for _, text in spans if not text.startswith("-")]
    shown += [line for block in page.blocks() for line in block.lines]
    for line, text in spans:
        ours = re.split(r" (?:--|[|>;]|&&) ", text)[0]
        words, flags = ours.split(), set(FLAG.findall(ours))
        if words[:1] == ["kledger"]:
            words.pop(0)
        elif text.startswith("--"):
            flags -= set(FLAG.findall(" ".join(shown)))
        elif not (flags and words[0] in subcommands("")):
            continue
        command = ""
        for word in words:
            if not subcommands(command) or not re.fullmatch("[a-z][a-z-]*", word):
                break
            if word not in subcommands(command):
                yield line, f"`kledger{command}` has no command `{word}`"
                break
            command += f" {word}"
        for flag in sorted(flags - flags_of(command) - {"--help"}):
            yield line, f"`kledger{command}` has no flag `{flag}`"


def unknown_run_words(page: Page) -> Problems:
    pattern = r"(?<![\w/.])\./run ([a-z][\w-]*)"
    listed = {"help", *re.findall(pattern, harness.run(harness.ROOT / "run", "help").stdout)}
    for number, line in enumerate(page.text.splitlines(), 1):
        for word in set(re.findall(pattern, line)) - listed:
            yield number, f"`./run help` does not list `{word}`"


def commands_that_are_not_run(page: Page) -> Problems:
    for block in page.blocks():
        if block.language in ("", "bash", "shell", "zsh", "shell-session"):
            yield block.line, "label this block `console`, `sh`, or with what else it holds"
        elif block.language not in ("console", "sh"):
            for number, line in enumerate(block.lines, block.line + 1):
                if re.match(r"(\$|kledger|sudo|git|curl|\./run) [a-z-]", line):
                    yield number, f"a command in a `{block.language}` block is not run"


def broken_links(page: Page) -> Problems:
    for line, link in page.links():
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.path.parent / unquote(parts.path) if parts.path else page.path
        if not target.exists():
            yield line, f"there is no {parts.path}"
        elif parts.fragment and unquote(parts.fragment) not in Page(target).anchors():
            yield line, f"{target.name} has no heading #{parts.fragment}"


def problems_in(page: Page) -> list[str]:
    checks = (
        unknown_commands_and_flags,
        unknown_run_words,
        commands_that_are_not_run,
        broken_links,
    )
    found = sorted(problem for check in checks for problem in check(page))
    return [f"{page.place(line)}: {problem}" for line, problem in found]
