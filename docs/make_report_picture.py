"""Make the README's picture: `python -m docs.make_report_picture`, with `chromium` on PATH."""

import io
from pathlib import Path

from PIL import Image

import scorecards
from scorecards.reports import render
from tests.page.browser import chromium

DOCS = Path(__file__).parent
WIDTH, HEIGHT = 860, 893

card = scorecards.classification(
    DOCS.parent / "examples/churn.csv",
    actual="churned",
    score="score",
    by="region",
    time="time",
    window="1w",
    require=["roc_auc.low >= 0.75", "each.accuracy >= 0.7"],
    include="weak_spots",
)
picture = Image.new("RGB", (2 * WIDTH, HEIGHT), "white")
with chromium() as browser:
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    page.set_content(render(card, "html"))
    # Side by side: the top of the report, and where and when the model is weak.
    spots = page.get_by_role("heading", name="Weak spots").bounding_box()["y"]
    for place, top in enumerate((0, spots - 30)):
        clip = {"x": 0, "y": top, "width": WIDTH, "height": HEIGHT}
        part = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))
        picture.paste(part, (place * WIDTH, 0))
picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(DOCS / "report.png", optimize=True)
