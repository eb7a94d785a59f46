"""A sheet in which a model of one marker is right for most patients, and too low for the rest."""

import numpy as np


def write_sheet(path, seed=1, shift=1.5, rows=2400):
    random = np.random.default_rng(seed)
    marker, minority = random.normal(0, 1, rows).round(3), np.arange(rows) % 6 == 0
    risk = 1 / (1 + np.exp(2.2 - 1.1 * marker))
    true = 1 / (1 + np.exp(2.2 - 1.1 * marker - shift * minority))
    died, ages = random.random(rows) < true, random.integers(40, 90, rows)
    days = np.ceil(random.exponential(-100 / np.log1p(-true))).clip(max=150)
    clinics = np.where(np.arange(rows) % 100 == 1, "", np.where(minority, "Island", "City"))
    lines = [
        f"P{n},{marker[n]},{ages[n]},{clinics[n]},{risk[n]:.6f},{int(died[n])},{days[n]:.0f},"
        f"{int(days[n] < 150)}"
        for n in range(rows)
    ]
    path.write_text("\n".join(["id,marker,age,clinic,risk,died,days,ended", *lines]))
    return path
