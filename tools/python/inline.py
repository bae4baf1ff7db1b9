"""Runs the program.py in the current folder as an inline program, on the stack `dev`.

Pulumi's Python language host comes only with its installer, and an inline program needs none.
"""

import argparse
import json
import runpy
import time
from pathlib import Path

# Every program pays for this import, so it is no part of the set-up that is reported.
import pulumi  # noqa: F401


def program() -> None:
    runpy.run_path("program.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operation", choices=["preview", "up"])
    parser.add_argument("--policy-pack", action="append")
    args = parser.parse_args()

    start = time.perf_counter()
    from pulumi import automation

    workspace = automation.LocalWorkspace(work_dir=str(Path.cwd()), program=program)
    stack = automation.Stack.select("dev", workspace)
    setup_seconds = time.perf_counter() - start

    if args.operation == "preview":
        changes = stack.preview(policy_packs=args.policy_pack).change_summary
    else:
        changes = stack.up(policy_packs=args.policy_pack).summary.resource_changes or {}
    print(json.dumps({"setupSeconds": setup_seconds, "changeSummary": changes}))


if __name__ == "__main__":
    main()
