"""How many training rows each config gets under `--preset`."""

import math
import re
from contextlib import suppress
from fractions import Fraction

from zebra_cot.errors import InputError, check_known
from zebra_cot.subdomains import SUBDOMAINS

PRESETS = {"paper": {config: subdomain.published_rows for config, subdomain in SUBDOMAINS.items()}}


def preset_rows(preset: str, total: int | str | None = None) -> dict[str, int]:
    """The preset's rows, scaled to add up to `total`: a number of rows, or a share such as "2%".

    A config gets at least one row, so a total under a few hundred may be overshot.
    """
    check_known("preset", preset, PRESETS)
    full = sum(PRESETS[preset].values())
    wanted = full if total is None else _parse_total(str(total), full)
    shares = {config: divmod(rows * wanted, full) for config, rows in PRESETS[preset].items()}
    # Largest remainder method.
    spare = wanted - sum(rows for rows, _ in shares.values())
    rounded_up = sorted(shares, key=lambda config: -shares[config][1])[:spare]
    return {config: max(1, rows + (config in rounded_up)) for config, (rows, _) in shares.items()}


def _parse_total(text: str, full: int) -> int:
    has_commas = re.fullmatch(r"\d{1,3}(,\d{3})+", text)
    with suppress(ValueError):
        number = float(text.replace(",", "") if has_commas else text.strip().rstrip("%"))
        if text.strip().endswith("%") and 0 < number < math.inf:
            return math.ceil(full * Fraction(str(number)) / 100)
        if number >= 1 and number.is_integer():
            return int(number)
    raise InputError(f"--total takes a number of rows or a share such as 2%, not {text!r}.")
