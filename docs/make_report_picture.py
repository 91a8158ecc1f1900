"""Make the README's picture: `python -m docs.make_report_picture`, with `chromium` on PATH."""

import io
from pathlib import Path

from PIL import Image

import scorecards
from scorecards.reports import render
from tests.page.browser import chromium

DOCS = Path(__file__).parent
WIDTH, HEIGHT = 860, 774

card = scorecards.classification(
    DOCS.parent / "examples/churn.csv",
    actual="churned",
    score="score",
    require=["roc_auc.low >= 0.75", "precision >= 0.7"],
    include=["curves"],
)
picture = Image.new("RGB", (2 * WIDTH, HEIGHT), "white")
with chromium() as browser:
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    page.set_content(render(card, "html"))
    # Side by side: the top of the report, and its curves.
    curves = page.get_by_text("Ranking and calibration").bounding_box()["y"]
    for place, top in enumerate((0, curves - 30)):
        clip = {"x": 0, "y": top, "width": WIDTH, "height": HEIGHT}
        part = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))
        picture.paste(part, (place * WIDTH, 0))
picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(DOCS / "report.png", optimize=True)
