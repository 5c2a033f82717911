"""A teacher cuts the book, adds a page, names a site, and builds it."""

import json
import re
import shutil
import zipfile

import pytest
from book_pages import ROOT
from own_page import write_own_page
from small_book import HEADER, build, copy_project

SITE, REPOSITORY = "https://a.org/ml", "https://github.com/a/b"
TOC = """
format: jb-book
root: book/index
parts:
- numbered: 2
  chapters:
  - file: book/generalisation/metrics
  - file: book/first-models/logistic-regression
  - file: book/own/guest
"""
# Stand-ins, under the names of three chapters. The third is left out.
PAGES = {
    "generalisation/metrics": """
See [Chapter 3](../first-models/logistic-regression.md), and
[Chapter 8](cross-validation.md#part).

## Sums

$$
a = b
$$ (sum)

```{code-cell}
print("ran")
```
""",
    "first-models/logistic-regression": "",
    "generalisation/cross-validation": "",
    "index": "",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("edition"))
    for file in ("package-lock.json", "requirements-page.txt"):
        shutil.copy(ROOT / file, project / file)
    shutil.copytree(ROOT / "_build/.runtime", project / "_build/.runtime")
    for name, text in PAGES.items():
        page = project / f"book/{name}.md"
        page.parent.mkdir(exist_ok=True)
        page.write_text(HEADER + text)
    write_own_page(project / "book/own")
    config = (project / "_config.yml").read_text("utf8")
    config = config.replace('baseurl: ""', f"baseurl: {SITE}")
    config = config.replace(' url: ""', f" url: {REPOSITORY}")
    (project / "_config.yml").write_text(config, "utf8")
    for toc in (f"{TOC}  - file: book/own/exam\n", TOC):
        (project / "_toc.yml").write_text(toc)
        result = build(project)
        assert result.returncode == 0, result.stdout
    return project


def built(project, name):
    return (project / "_build" / name).read_text("utf8")


def test_a_chapter_keeps_its_number_and_loses_a_dead_link(project):
    page = built(project, "html/book/generalisation/metrics.html")
    numbers = re.findall(r'class="section-number">([\d.]+)', page)
    assert {"7.", "7.1.", "3."} == set(numbers)
    assert 'class="eqno">(7.1)' in page
    assert "7. Page</a>" in page
    assert re.search(r'logistic-regression.html"><span[^>]*>Chapter 3', page)
    assert "Chapter 8" in page
    assert "cross-validation" not in page


def test_a_page_of_ordinary_myst_is_published(project):
    page = built(project, "html/book/own/guest.html")
    assert re.search(r'section-number">\d+\. </span>Guest lecture', page)
    for expected in ("admonition note", "<figure", "Late work loses a mark"):
        assert expected in page
    (picture,) = (project / "_build/html/_images").iterdir()
    (deck,) = (project / "_build/html/slides").glob("*-guest.html")
    assert picture.stem.replace(" ", "%20") in deck.read_text("utf8")


def test_a_page_that_is_taken_out_is_nowhere(project):
    site = project / "_build/html"
    (wheel,) = (site / "_package").iterdir()
    packed = zipfile.ZipFile(wheel).namelist()
    names = [*packed, *(path.name for path in site.rglob("*"))]
    assert any(name.endswith("own/images/the plot.png") for name in packed)
    assert not [name for name in names if re.search(r"\bexam\b", name)]
    assert "own/exam" not in built(project, "html/searchindex.js")


def test_the_launch_button_opens_a_notebook_that_installs_the_wheel(project):
    page = built(project, "html/book/generalisation/metrics.html")
    colab = "https://colab.research.google.com/github/a/b/blob"
    (notebook,) = re.findall(rf'href="{colab}/([^"]+)"', page)
    assert notebook == "launch/07-metrics.ipynb"
    first = json.loads(built(project, notebook))["cells"][0]
    (wheel,) = re.findall(rf'@ {SITE}/([^"]+)', "".join(first["source"]))
    assert (project / "_build/html" / wheel).is_file()
