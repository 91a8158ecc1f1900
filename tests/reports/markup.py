"""Reading a report back, with parsers that had no part in writing it."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt


class Markup(HTMLParser):
    """The tags, attributes, text and table rows of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.rows, self.text = [], [], [], ""
        self._in_cell = False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if self.lasttag != "style":
            self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def row(self, first_cell):
        return next(row for row in self.rows if row[0] == first_cell)


def from_markdown(markdown):
    return Markup(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))
