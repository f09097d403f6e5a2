"""Records the yaql library's answers in answers.tsv, configured as Heat configures it.

Each line is an expression, a tab and its answer. Add a line with the expression alone, then run this
with a Python that has yaql 2.0.
"""

import json
import warnings
from pathlib import Path

import yaql
from oslo_serialization import jsonutils

HERE = Path(__file__).parent
DATA = json.loads((HERE / "data.json").read_text(encoding="utf-8"))
ENGINE = yaql.YaqlFactory().create({"yaql.limitIterators": 200, "yaql.memoryQuota": 10000})
CONTEXT = yaql.create_context()


def answer(expression: str) -> str:
    try:
        statement = ENGINE(expression)
    except Exception:
        return "syntax error"
    try:
        return jsonutils.dumps(statement.evaluate({"data": DATA}, CONTEXT.create_child_context()))
    except Exception:
        return "error"


def main() -> None:
    warnings.simplefilter("ignore")
    path = HERE / "answers.tsv"
    expressions = [line.split("\t")[0] for line in path.read_text(encoding="utf-8").splitlines()]
    path.write_text("".join(f"{text}\t{answer(text)}\n" for text in expressions), encoding="utf-8")


if __name__ == "__main__":
    main()
