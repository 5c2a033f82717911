"""The book's own pages. One that a teacher adds is free of the house rules."""

from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
GROUPS = yaml.safe_load((ROOT / "_chapters.yml").read_bytes())
PAGES = [name for group in GROUPS.values() for name in group]
