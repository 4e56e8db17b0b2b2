"""A page of `dewar trace`, driven as a reader would drive it."""

import json
from typing import Any

from harness.processes import Outcome
from harness.sessions import Session
from launcher._browser import Browser


class Trace:
    def __init__(self, session: Session, browser: Browser, *arguments: str) -> None:
        self.browser = browser
        self.outcome: Outcome = session.run("dewar", "trace", "-o", "trace.html", *arguments)
        assert "dewar: wrote trace.html" in self.outcome.stderr, self.outcome.describe()
        browser.open(session.directory / "trace.html")

    def texts(self, selector: str) -> list[str]:
        """Of each match, on one line."""
        found: Any = self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.innerText)")
        return [" ".join(text.split()) for text in found]

    def text(self, selector: str) -> str:
        return self.texts(selector)[0]

    def press(self, *keys: str) -> None:
        for key in keys:
            self.browser.press(key)

    def run_to(self, source: str) -> None:
        """Clicks the number of the first line that has this text."""
        self.browser.evaluate(
            f"[...document.querySelectorAll('#source .line')].find(e => e.innerText.includes({json.dumps(source)}))"
            ".firstChild.click()"
        )
        assert source in self.text("#source .current"), self.text("#source .current")

    def object_in(self, variable: str) -> str:
        """The selector of the object that a local or a static field holds."""
        number = self.browser.evaluate(
            f"[...document.querySelectorAll('#heap .root b')].find(e => e.innerText == {json.dumps(variable)})"
            ".closest('.roots').nextSibling.dataset.card"
        )
        return f'[data-card="{number}"]'

    def card(self, variable: str) -> str:
        return self.text(self.object_in(variable))

    def fates(self, title: str) -> str:
        """One list of the collection's panel; empty if it has none."""
        return " ".join(self.texts(f'[data-fate="{title}"]'))
