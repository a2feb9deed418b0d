"""The public tables in ../shared/statistics, and R's results on them. `shared` is the fixture's folder."""

import json

import pandas as pd


def read_table(shared, name):
    return pd.read_csv(shared / f"statistics/{name}.csv", index_col=0, keep_default_na=False)


def r_results(shared, analysis):
    return json.loads((shared / "statistics/expected.json").read_text())[analysis]
