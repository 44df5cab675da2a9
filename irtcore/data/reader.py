"""Reading a file or DataFrame into Responses."""

from typing import Any

import numpy as np
import pandas as pd

from irtcore.data.responses import NOT_ADMINISTERED, OMITTED, Responses
from irtcore.data.selection import select


def read_responses(source: Any, **options: Any) -> Responses:
    frame = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    names = [str(name) for name in frame.columns]
    roles = {role: frame[options[role]] for role in ("id", "group", "weights") if options.get(role)}
    scales = {name: select(items, names) for name, items in (options.get("scales") or {}).items()}
    wanted = options.get("items") or [item for items in scales.values() for item in items]
    taken = [column.name for column in roles.values()] + list(options.get("covariates") or ())
    items = select(wanted, names) if wanted else tuple(name for name in names if name not in taken)
    raw = frame.iloc[:, [names.index(item) for item in items]].to_numpy(float)
    blank, omitted = np.isnan(raw), np.isin(raw, options.get("omitted") or [])
    low = int(raw[~blank & ~omitted].min())
    unseen = options.get("omitted") or options.get("blank") == "not-administered"
    values = np.where(omitted, OMITTED, np.where(blank, NOT_ADMINISTERED if unseen else OMITTED, raw - low))
    tops = values.max(axis=0).clip(1).astype(int)
    kind = options.get("kind") or ("rating" if tops.max() > 2 or options.get("reverse") else "test")
    return Responses(
        values.astype(np.int8),
        items,
        tuple(tuple(range(low, low + 1 + (top if kind == "test" else tops.max()))) for top in tops),
        kind,
        scales,
        frozenset(select(options.get("reverse") or (), items)),
        pd.Index(roles["id"]) if "id" in roles else None,
        pd.Categorical(roles["group"]) if "group" in roles else None,
        roles["weights"].to_numpy(float) if "weights" in roles else None,
        frame[list(options["covariates"])] if options.get("covariates") else None,
    )
