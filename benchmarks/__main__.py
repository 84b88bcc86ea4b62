"""The command that times coexa beside its peers."""

import json
from fnmatch import fnmatch

import click

from benchmarks.measure import OURS, cases_of, measure, topics


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--ours-only", is_flag=True, help="Leave the peers out, as when tuning.")
@click.option("--cold", is_flag=True, help="Start coexa with nothing compiled.")
def main(patterns: tuple[str, ...], ours_only: bool, cold: bool) -> None:
    """Run the cases whose TOPIC/NAME matches one of PATTERNS, such as 'trees/*'."""
    for topic in topics():
        if patterns and not any(fnmatch(topic, pattern.split("/")[0]) for pattern in patterns):
            continue
        for case in cases_of(topic):
            if not patterns or any(fnmatch(f"{topic}/{case.name}", p) for p in patterns):
                for name in [OURS, *([] if ours_only else case.peers)]:
                    print(case.name, name, json.dumps(measure(topic, case, name, cold)), flush=True)


if __name__ == "__main__":
    main()
