"""Fails if Surefire skipped a test for any reason but the lack of a GPU. CI installs all else that tests need."""

import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
ALLOWED_REASON = "needs a real GPU"


def main() -> int:
    reports = sorted(ROOT.glob("**/target/surefire-reports/TEST-*.xml"))
    if not reports:
        print("No test reports were found.")
        return 1
    allowed = unexpected = 0
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            for skip in case.iter("skipped"):
                reason = skip.get("message") or (skip.text or "").strip().partition("\n")[0]
                if ALLOWED_REASON in reason:
                    allowed += 1
                else:
                    unexpected += 1
                    print(f"Skipped: {case.get('classname')}.{case.get('name')}: {reason}")
    print(f"Skipped for lack of a GPU: {allowed}. Skipped for other reasons: {unexpected}.")
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main())
