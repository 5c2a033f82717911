"""A teacher's short page, in ordinary MyST and with none of our conventions."""

from PIL import Image

PAGE = """\
# Guest lecture

```{note}
Bring a *calculator*.[^why]
```

[^why]: There will be sums.

```{figure} images/the plot.png
:name: guest-plot
:alt: A red block
:width: 120px
A plot of $x^2$.
```

See {numref}`guest-plot`, {eq}`guest-sum` and {doc}`/book/index`.

![A second red block](<images/the plot.png>)

```{math}
:label: guest-sum
1 + 1 = 2
```

:::{warning}
- Mind the step.
:::

```{margin} Aside
In the margin.
```

```{dropdown} More
Folded away.
```

````{tab-set}
```{tab-item} Python
`print(1)`
```
````

```{list-table} Marks
:header-rows: 1
* - grade
  - from
* - A
  - 70
```

Rate
: How far each step goes.

```{code-block} python
print("not run")
```

% A remark to myself.

```{include} policy.md
```
"""


def write_own_page(folder):
    (folder / "images").mkdir(parents=True)
    Image.new("RGB", (60, 40), "red").save(folder / "images/the plot.png")
    (folder / "policy.md").write_text("Late work loses a mark.\n")
    (folder / "guest.md").write_text(PAGE)
    (folder / "exam.md").write_text("# Not yet in the table of contents\n")
