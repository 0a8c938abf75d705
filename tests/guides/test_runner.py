"""The runner passes a page that is right, and names the line of each kind of mistake."""

import os

import pytest

import harness
from pages import Page
from prose import problems_in
from shell import run_page

SETUP = """
sample_ledger
start_daemon
stand_in https://ledger.example.org "$url"
export KLEDGER_TRUST=ledger/trust
"""

RIGHT = """\
# A page

```console
$ kledger verify sha256:9c85ed255343 \\
    --ledger https://ledger.example.org
good: sha256:9c85ed255343fabf1b4d4a1b48577d9d09484eac6c9e4e1c897ed8056516fc9e
...
  result           135.2 µs (mean)
...
  observed         2026-06-07
...
As of size 11 of example.org/kernels, at 2001-02-03T04:05:06.789Z.
$ echo no >&2; false
no
$ echo $? https://ledger.example.org
1 https://ledger.example.org
```

```sh
cat > note <<END
text
END
test -s note
sleep 600 &
echo $! > sleeper
```

See [the top](#a-page), `kledger policy show --json`, `verify --strict`, `--max-age`, `./run test`.
"""


@pytest.fixture
def write(tmp_path):
    def page_of(text):
        (tmp_path / "page.sh").write_text(SETUP)
        (tmp_path / "page.md").write_text(text)
        return Page(tmp_path / "page.md")

    return page_of


def is_running(process):
    status = harness.run("cat", f"/proc/{process}/status", expect=None).stdout
    return bool(status) and "zombie" not in status


def test_a_right_page_passes_and_leaves_nothing_running(write, tmp_path, comparer):
    page = write(RIGHT)
    run_page(page, tmp_path, comparer, setups=tmp_path)
    assert problems_in(page) == []
    assert is_running(os.getpid())
    sleeper = int((tmp_path / "work/sleeper").read_text())
    harness.wait_for(lambda: not is_running(sleeper), "the background command to end", seconds=10)


@pytest.mark.parametrize(
    ("right", "wrong", "line", "told"),
    [
        ("135.2", "135.3", 4, "+  result           135.2"),
        ("size 11", "size 12", 4, "-As of size 12"),
        ("good:", "fine:", 4, "-fine:"),
        ("fc9e", "fc9f", 4, "-good: sha256:<digest>"),
        ("2026-06-07", "2026-06-08", 4, "-  observed"),
        ("fc9e\n...", "fc9e", 4, "+Recursive"),
        ("false\nno", "false", 13, "exited with 1"),
        ("false\nno", "false\n...", 13, "exited with 1"),
        ("test -s note", "false | cat", 23, "exited with 1"),
        ("test -s note", "exit", 23, "ended the shell"),
        ("test -s note", "echo 'open", 23, "cannot parse"),
        ("test -s note", "sudo true", 23, "must define sudo"),
        ("sleep 600 &", "false &\ntail --pid $! -s 0.01 -f /dev/null", 24, "exited with 1"),
    ],
)
def test_a_wrong_command_fails(write, tmp_path, comparer, right, wrong, line, told):
    with pytest.raises(AssertionError, match=rf"^page\.md:{line}: ") as failure:
        run_page(write(RIGHT.replace(right, wrong)), tmp_path, comparer, setups=tmp_path)
    assert told in str(failure.value)


def test_a_failing_setup_fails(write, tmp_path, comparer):
    page = write(RIGHT)
    (tmp_path / "page.sh").write_text("ls missing\ntrue\n")
    with pytest.raises(AssertionError, match=r"(?s)^page\.sh\n.*missing"):
        run_page(page, tmp_path, comparer, setups=tmp_path)


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("#a-page", "#b-page", "28: page.md has no heading #b-page"),
        ("#a-page", "other.md", "28: there is no other.md"),
        ("policy show", "policy view", "28: `kledger policy` has no command `view`"),
        ("--strict", "--listen", "28: `kledger verify` has no flag `--listen`"),
        ("--max-age", "--max-ages", "28: `kledger` has no flag `--max-ages`"),
        ("./run test", "./run tests", "28: `./run help` does not list `tests`"),
        ("```sh", "```", "19: label this block `console`, `sh`, or with what else it holds"),
        ("```sh", "```text\nkledger audit", "20: a command in a `text` block is not run"),
    ],
)
def test_wrong_prose_fails(write, right, wrong, problem):
    assert problems_in(write(RIGHT.replace(right, wrong))) == [f"page.md:{problem}"]
