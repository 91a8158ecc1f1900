"""The colours of every picture."""

INK = "#1b2330"
QUIET = "#5a6575"
GUIDE = "#98a2b1"
RULE = "#e3e7ed"
BAD = "#b3261e"

SERIES = ("#2f62c9", "#e08a1e", "#1a9c7c", "#c2518f", "#56b4e9", "#7a5cc2", "#8c6d31", "#5a6575")
ACCENT = SERIES[0]
