"""A browser that is on PATH, and axe-core's audit of what it shows.

`TEST_BROWSER` chooses `chromium` (the default) or `firefox`. Firefox ignores
`emulate_media(media="print")`, but `page.pdf()` works in both.
"""

import os
import shutil
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import sync_playwright

BROWSER = os.environ.get("TEST_BROWSER", "chromium")

_PROGRAMS = {"chromium": ["chromium"], "firefox": ["firefox", "firefox-esr"]}
_AXE = Path(__file__).with_name("node_modules") / "axe-core/axe.min.js"
_CHROMIUM_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def program(name):
    return next(filter(None, map(shutil.which, _PROGRAMS[name])), None)


@contextmanager
def launched(name):
    """Its `downloads` is the folder in which it saves files."""
    with sync_playwright() as playwright, TemporaryDirectory() as downloads:
        # The channel drives a stock Firefox, over WebDriver BiDi.
        options = {"channel": "moz-firefox"} if name == "firefox" else {"args": _CHROMIUM_OFFLINE}
        options |= {"executable_path": program(name), "downloads_path": downloads}
        with closing(playwright[name].launch(**options)) as browser:
            browser.downloads = Path(downloads)
            yield browser


def chromium():
    return launched("chromium")


def accessibility_faults(page):
    """What axe-core finds serious or critical in the page as it stands, its frames apart."""
    if not _AXE.exists():
        pytest.skip("axe-core is not installed: `npm ci --prefix tests/page`")
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {_AXE.read_text()} }}")
    found = page.evaluate("""async () =>
        (await axe.run({ iframes: false, resultTypes: ["violations"] })).violations""")
    return [
        f"{rule['id']} at {node['target']}: {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
