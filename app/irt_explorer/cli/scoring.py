"""What `irt-explorer score` does: load, read, score and save."""

from collections.abc import Mapping
from typing import Any

import irtcore
from irt_explorer import exports
from irt_explorer.cli.flags import reading_options
from irt_explorer.cli.outputs import Outputs
from irt_explorer.cli.printing import questions_as_text
from irtcore.data.coding.reading import OpenQuestions
from irtcore.errors import DataError
from irtcore.messages import Remedy
from irtcore.wording import counted


def run_scoring(flags: Mapping[str, Any]) -> None:
    out, outputs = flags["out"], Outputs((flags["fit"], flags["file"]))
    outputs.check([out])
    saved, given = irtcore.load_fit(flags["fit"]), reading_options(flags)
    added = saved.coding.accept(Remedy("Follow the flags", given))
    try:
        data = saved.read(flags["file"], **{name: getattr(added, name) for name in given})
    except OpenQuestions as error:
        raise DataError(questions_as_text(error.reading)) from error

    chosen = {"data": data, "score_not_reached": flags["score_not_reached"]}
    tables = [saved.scores(flags["scores"], **chosen)]
    if flags["plausible_values"] is not None:
        tables.append(
            saved.plausible_values(flags["plausible_values"], flags["seed"], **chosen).add_prefix("pv_")
        )
    table = exports.by_person(data, tables)
    as_workbook = out.suffix.lower() == ".xlsx"
    outputs.write(
        {out: exports.workbook_bytes({"scores": table}) if as_workbook else exports.csv_bytes(table)}
    )

    print(f"Scored {counted(data.n_persons, 'person')} by {flags['scores'].upper()}: {saved.model.label}.")
    doubt = (
        [] if saved.converged else ["The saved fit did not converge, so its scores are not to be trusted."]
    )
    for note in (*doubt, *data.notes):
        print(note)
    print("Written:", out)
