"""Tools that copy, check and build the course. The statistics never import them."""

from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
