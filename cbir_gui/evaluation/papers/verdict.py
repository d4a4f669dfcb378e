"""Whether each claim of a paper holds, as the figures of one run have it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cbir_gui.evaluation.papers.columns import AS_WRITTEN, OURS, measured
from cbir_gui.evaluation.reports.table import Table

HOLDS = "holds as written"
HOLDS_WITH_DEPARTURES = "holds only with our departures"
FAILS = "does not hold here"
UNTESTED = "needs the paper's collection"

#: Sums of floats differ by this much where the exact values are equal.
_NOISE = 1e-9


@dataclass(frozen=True)
class Finding:
    """What one form of the method gave, and whether that bears a claim out."""

    holds: bool
    evidence: str


@dataclass(frozen=True)
class Claim:
    """``findings`` are as written and with our departures. Without them it was not tested."""

    text: str
    findings: Sequence[Finding] = ()

    @property
    def verdict(self) -> str:
        if not self.findings:
            return UNTESTED
        written, ours = self.findings
        return HOLDS if written.holds else HOLDS_WITH_DEPARTURES if ours.holds else FAILS

    def to_json(self) -> dict[str, Any]:
        written, ours = [vars(finding).copy() for finding in self.findings] or (None, None)
        return {
            "claim": self.text,
            "verdict": self.verdict,
            "as_written": written,
            "with_departures": ours,
        }


def reaches(value: float, target: float, decimals: int = 3, unit: str = "") -> Finding:
    """A figure that only rounds up to its target does not reach it."""
    return Finding(value >= target - _NOISE, measured(value, target, decimals).text + unit)


def exceeds(lead: float, unit: str, decimals: int = 3) -> Finding:
    """``lead`` is the narrowest margin by which one thing is to be ahead of others."""
    holds = lead > _NOISE
    while abs(lead) > _NOISE and not round(lead, decimals):
        decimals += 1
    return Finding(holds, f"{lead:+z.{decimals}f}{unit}".replace("-", "−", lead < 0))


def verdict_table(claims: Sequence[Claim], note: str) -> Table:
    rows = [
        (claim.text, claim.verdict, *([one.evidence for one in claim.findings] or ["–", "–"]))
        for claim in claims
    ]
    verdicts = [claim.verdict for claim in claims]
    tally = {
        HOLDS: "Claims that hold as written",
        HOLDS_WITH_DEPARTURES: "Only with our departures",
        FAILS: "In neither form",
        UNTESTED: "Not tested",
    }
    counts = [f"{words}: {verdicts.count(key)}." for key, words in tally.items() if key in verdicts]
    return Table("Verdict", ("Claim", "Verdict", AS_WRITTEN, OURS), rows, " ".join([*counts, note]))
