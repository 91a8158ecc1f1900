"""The verdict, and the checks behind it."""

from scorecards.contract.results.scorecard import CheckResult, Scorecard
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Folded, Items, Section, Table, Verdict
from scorecards.reports.sections.common import MOST_ROWS
from scorecards.reports.sections.marks import TONES

_MOST_AT_THE_TOP = 3
_LONGEST_AT_THE_TOP, _ROOM_AT_THE_TOP = 200, 300
"""Characters: of one check's detail, and of all before those that did not decide give way."""
_OUTCOMES = {"pass": "passed", "fail": "failed", "inconclusive": "could not be decided"}


def verdict(card: Scorecard, warnings: int) -> Verdict | None:
    """Short enough to leave room on the first screen for the warnings and the worst places."""
    if card.verdict is None or not card.checks:
        return None
    total = len(card.checks)
    deciding = sum(check.status == card.verdict for check in card.checks)
    which = "The check" if total == 1 else f"{deciding} of {total} checks"
    reason = f"{which} {_OUTCOMES[card.verdict]}"
    if warnings and card.verdict == "pass":
        reason += f", but read the warning{'s' * (warnings > 1)}"
    note = "" if _all_at_the_top(card) else "Every check is given in full under Checks."
    table = _table([(check, _brief(check)) for check in _at_the_top(card)], note)
    return Verdict(card.verdict.capitalize(), TONES[card.verdict], f"{reason}.", table)


def checks(card: Scorecard) -> Section | None:
    if _all_at_the_top(card):
        return None
    return Section("Checks", [_table([(check, check.detail) for check in _worst_first(card)])])


def unmet_groups(card: Scorecard) -> Section | None:
    """By name, where they are so many that the tables of segments and windows may not hold all."""
    lists = [
        (f"{text.one_line(check.require)} {verb} in {text.counted(len(names), 'group')}", names)
        for check in _worst_first(card)
        for verb, names in (("fails", check.failed), ("is undecided", check.undecided))
        if names
    ]
    if len({name for _, names in lists for name in names}) <= MOST_ROWS:
        return None
    blocks = [
        Folded(title, [Items(["; ".join(map(text.one_line, names))])]) for title, names in lists
    ]
    return Section("Every group that did not pass", blocks)


def _worst_first(card: Scorecard) -> list[CheckResult]:
    return sorted(card.checks or (), key=lambda check: list(TONES).index(check.status))


def _at_the_top(card: Scorecard) -> list[CheckResult]:
    found = _worst_first(card)
    length = sum(len(check.require) + len(_brief(check)) for check in found)
    if len(found) > _MOST_AT_THE_TOP or length > _ROOM_AT_THE_TOP:
        found = [check for check in found if check.status == card.verdict]
    return found[:_MOST_AT_THE_TOP]


def _all_at_the_top(card: Scorecard) -> bool:
    whole = [check for check in _at_the_top(card) if _brief(check) == check.detail]
    return len(whole) == len(card.checks or ())


def _brief(check: CheckResult) -> str:
    names = check.failed or check.undecided
    if len(check.detail) <= _LONGEST_AT_THE_TOP or not names or len(names) == 1:
        return check.detail
    verb = "fails" if check.failed else "cannot be judged"
    return f"It {verb} in {text.listed(names, 2)}."


def _table(checks: list[tuple[CheckResult, str]], note: str = "") -> Table:
    rows = [
        [
            Cell(check.status, tone=TONES[check.status]),
            Cell(text.one_line(check.require), code=True),
            Cell(text.one_line(detail, 2_000)),
        ]
        for check, detail in checks
    ]
    return Table(["Result", "Check", "Detail"], rows, "llp", note=note)
