"""Make the README's picture: `python -m docs.make_report_picture`, with `chromium` on PATH."""

import io
from pathlib import Path

from PIL import Image

import scorecards
from scorecards.reports import render
from tests.page.browser import chromium

DOCS = Path(__file__).parent

card = scorecards.classification(
    DOCS.parent / "examples/churn.csv",
    actual="churned",
    score="score",
    metrics=["roc_auc", "accuracy", "precision", "recall"],
    require=["roc_auc.low >= 0.7"],
    include=["curves"],
)
with chromium() as browser:
    page = browser.new_page(viewport={"width": 900, "height": 600}, device_scale_factor=1.5)
    page.set_content(render(card, "html"))
    chart = page.locator("figure").first.bounding_box()
    top = {"x": 0, "y": 0, "width": 900, "height": chart["y"] + chart["height"] + 16}
    picture = Image.open(io.BytesIO(page.screenshot(clip=top, full_page=True)))
picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
    DOCS / "report.png", optimize=True
)
