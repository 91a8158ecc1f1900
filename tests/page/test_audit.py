"""The audit that other tests rely on can fail."""

from tests.page.browser import accessibility_faults


def test_the_audit_finds_a_field_with_no_label_and_faint_text(page):
    page.set_content("<html lang=en><title>a</title><input><p style='color: #ddd'>faint</p>")
    rules = {fault.split()[0] for fault in accessibility_faults(page)}
    assert rules == {"label", "color-contrast"}
