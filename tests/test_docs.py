"""The manual's examples run, and print what the manual says.

In a page, a block with `title="NAME"` is written to that file; `console` blocks are run, and each line
below a command must appear in its output, with `...` for any text; `python` blocks share a namespace.
"""

import os
import re
import subprocess
import sysconfig

import pytest

from tests.support import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


def run_console(text):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    for example in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *expected = example.splitlines()
        done = subprocess.run(
            command,
            shell=True,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        output = " ".join(done.stdout.split())
        assert done.returncode == 0 or expected, f"{command}\n{done.stdout}"
        assert "Traceback" not in output, f"{command}\n{done.stdout}"
        for line in expected:
            pattern = ".*".join(
                map(re.escape, (part.strip() for part in " ".join(line.split()).split("...")))
            )
            assert re.search(pattern, output), f"{command} does not print {line!r}:\n{done.stdout}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("^```(console|python)", p.read_text(), re.M)], ids=name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).write_text(text)
        elif language == "console":
            run_console(text)
        elif language == "python":
            exec(compile(text, name(page), "exec"), namespace)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
